import {
  checksum,
  error,
  formatPath,
  isPlainObject,
  mapValues,
  type PlainObject,
  type Problem,
} from "../../components/common";
import { NAMESPACE } from "./file";
import { BLANK, Fault } from "./marks";

/** What one Pulumi stack has under `flotilla:secrets`. */
export interface StackSecrets {
  /** For each entry, a tag that changes with its ciphertext. */
  readonly secrets: Readonly<Record<string, string>>;
  /** True offline, if Pulumi ESC may supply further secrets. */
  readonly unseenSecrets?: boolean;
}

export const MISPLACED_SECRET = new Fault(
  "This is a secret (Pulumi takes any map whose only key is secure for one), but settings appear in previews and reports.",
  `Move it to ${NAMESPACE}:secrets, and name that entry where a key takes one.`,
  "misplaced-secret",
);

/** The text of a map such as `{secure: text}`, which has no other key. */
export function onlyKey(value: unknown, key: string): string | undefined {
  const inner = isPlainObject(value) && Object.keys(value).length === 1 ? value[key] : undefined;
  return typeof inner === "string" ? inner : undefined;
}

export function holdsCiphertext(value: unknown): boolean {
  if (onlyKey(value, "secure") !== undefined) return true;
  return (Array.isArray(value) || isPlainObject(value)) && Object.values(value).some(holdsCiphertext);
}

function isEmpty(value: unknown): boolean {
  return value === undefined || value === null || value === BLANK;
}

function entriesOf(secrets: unknown): PlainObject {
  if (!isPlainObject(secrets) || onlyKey(secrets, "secure") !== undefined) return {};
  return Object.fromEntries(Object.entries(secrets).filter(([, value]) => !isEmpty(value)));
}

/** For each entry, a tag that changes with its ciphertext. Nothing is derived from a secret in the clear. */
export function secretTags(secrets: unknown): Record<string, string> {
  return mapValues(entriesOf(secrets), (value) => checksum(onlyKey(value, "secure") ?? "").slice(0, 8));
}

/** `secrets` is the value of `flotilla:secrets` in the file. */
export function checkSecrets(secrets: unknown): Problem[] {
  const command = (key: string): string => `pulumi config set --secret --path '${NAMESPACE}:${key}'`;
  if (isEmpty(secrets)) return [];
  if (!isPlainObject(secrets) || onlyKey(secrets, "secure") !== undefined) {
    return [
      error("wrong-type", ["secrets"], "This must be a map of secrets.", `Set each with: ${command("secrets.NAME")}`),
    ];
  }
  return Object.entries(entriesOf(secrets)).flatMap(([name, value]) => {
    const path = ["secrets", name];
    if (onlyKey(value, "secure") !== undefined) return [];
    if (!holdsCiphertext(value))
      return [
        error("misplaced-secret", path, "This secret is not encrypted.", `Set it with: ${command(formatPath(path))}`),
      ];
    const fix = `A dot splits a path, so set a name that has one with: ${command('secrets["a.b"]')}`;
    return [error("wrong-type", path, "This must be one secret, but holds several levels.", fix)];
  });
}
