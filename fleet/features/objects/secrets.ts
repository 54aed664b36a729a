/** A Secret's values, each of which names an entry of `flotilla:secrets`. */
import * as pulumi from "@pulumi/pulumi";
import { error, isPlainObject, mapValues, type Path, type Problems } from "../../../components/common";
import type { Stack } from "../../model";
import { type Manifest, qualifiedKind } from "../../recording/recording";
import { checkSecretName } from "../../stack/references";
import { onlyKey } from "../../stack/secrets";

export const SECRET_FIELDS = ["data", "stringData"];

function fieldsOf(manifest: Manifest): [field: string, values: unknown][] {
  if (qualifiedKind(manifest) !== "Secret") return [];
  return Object.entries(manifest).filter(([field]) => SECRET_FIELDS.includes(field));
}

export function* checkSecretValues(stack: Stack, manifest: Manifest): Problems {
  const plain = (path: Path) =>
    error(
      "misplaced-secret",
      path,
      "A Secret's value stands here unencrypted, where anybody who reads this file has it.",
      "Write it under stringData as KEY: { secret: NAME }, and run: pulumi config set --secret --path flotilla:secrets.NAME",
    );
  for (const [field, values] of fieldsOf(manifest)) {
    if (!isPlainObject(values)) yield plain([field]);
    for (const [key, value] of isPlainObject(values) ? Object.entries(values) : []) {
      const name = onlyKey(value, "secret");
      yield* name === undefined ? [plain([field, key])] : checkSecretName(stack, [field, key, "secret"], name);
    }
  }
}

/** The fields that take the place of those with the names. It is empty for every other kind. */
export function secretValues(
  manifest: Manifest,
  secret: (name: string) => pulumi.Output<string>,
): Record<string, pulumi.Output<unknown>> {
  const filled = (values: unknown) =>
    mapValues(values as Record<string, { secret: string }>, (each) => secret(each.secret));
  return Object.fromEntries(fieldsOf(manifest).map(([field, values]) => [field, pulumi.secret(filled(values))]));
}
