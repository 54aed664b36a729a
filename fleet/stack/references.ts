import { error, nearest, type Path, type Problem } from "../../components/common";
import type { Stack } from "../model";
import { warning } from "../warnings";

export const NO_SUCH_SECRET = "This names no entry of this stack's flotilla:secrets.";

/** For a key that names an entry of `flotilla:secrets`. It is not quoted: somebody may have typed the secret itself. */
export function checkSecretName(stack: Stack, path: Path, name: string | undefined): Problem[] {
  if (name === undefined) return [];
  if (stack.secretNames.includes(name)) return [];
  const guess = nearest(name, stack.secretNames);
  const fix = guess
    ? `Did you mean "${guess}"?`
    : "Add it with: pulumi config set --secret --path flotilla:secrets.NAME";
  // A value that is not a valid name may be the secret itself, so it must not reach the recording.
  if (stack.unseenSecrets && /^[\w./-]+$/.test(name)) {
    const cause = "This names no entry of this file's flotilla:secrets, so Pulumi ESC must supply it.";
    return [warning("esc-not-seen", path, cause, `pulumi preview tells whether it does. ${guess ? fix : ""}`.trim())];
  }
  return [error("unknown-name", path, NO_SUCH_SECRET, fix)];
}
