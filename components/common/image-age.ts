/** Whether an image is new enough for what Flotilla asks of its program. */
import { chosenImage, IMAGES, type ImageName, type ImageSettings, isUpstream } from "./images";
import type { Path } from "./paths";
import { error, type Problem } from "./problems";
import { commonWarning } from "./warnings";

/** A flag, command or config key that a program has had only since some version. */
export interface Use {
  /** Completes "It lacks ...": "the flag --internal-cidr". */
  readonly what: string;
  /** The first tag that has it. */
  readonly since: string;
  /** Another way out than a newer tag, which completes "Or ...": "remove gfd". */
  readonly without?: string;
}

/** `v0.15.0`, `7.4`, `7.4.2-alpine` and `arm64-0.6.0`. What follows the numbers names a variant of that version. */
const VERSION = /^(?:(?:amd64|arm64|arm)-)?v?(\d+(?:\.\d+){0,2})(?:[-_].*)?$/;

/** False for a tag that is no version. A short tag such as `7.4` stands for the newest of its series. */
export function isBefore(tag: string | undefined, version: string): boolean {
  const [own, wanted] = [tag, version].map((each) =>
    VERSION.exec(each ?? "")?.[1]
      ?.split(".")
      .map(Number),
  );
  const differences = (own ?? []).map((part, index) => part - (wanted?.[index] ?? 0));
  return (differences.find((difference) => difference !== 0) ?? 0) < 0;
}

/** True if the image is known to be older. Another repository may number its tags in its own way, so it never is. */
export function isOlderThan(settings: ImageSettings, name: ImageName, version: string): boolean {
  return isUpstream(settings, name, IMAGES[name]) && isBefore(chosenImage(settings, name, IMAGES[name]).tag, version);
}

export function tagPath(name: string): Path {
  return ["images", "overrides", name, "tag"];
}

/** One problem for all that the image lacks. Its path starts at the cluster, or at a component's arguments. */
export function checkImageAge(settings: ImageSettings, name: ImageName, uses: readonly Use[]): Problem[] {
  const { tag } = chosenImage(settings, name, IMAGES[name]);
  const lacking = uses
    .filter(({ since }) => isBefore(tag, since))
    .sort((a, b) => Number(isBefore(a.since, b.since)) - Number(isBefore(b.since, a.since)));
  const [newest] = lacking;
  if (!newest) return [];
  const list = lacking.map(({ what, since }) => `  ${what}, which came with ${since}`).join("\n");
  const ways = [...new Set(lacking.map(({ without }) => without))];
  const fix = `Use ${newest.since} or later.${ways.includes(undefined) ? "" : ` Or ${ways.join(", and ")}.`}`;
  if (isUpstream(settings, name, IMAGES[name]))
    return [error("image-too-old", tagPath(name), `Version ${tag} of the ${name} image lacks:\n${list}`, fix)];
  const cause = `If this image is numbered like ${IMAGES[name].repository}, version ${tag} lacks:\n${list}`;
  return [commonWarning("image-may-be-too-old", tagPath(name), cause, fix)];
}
