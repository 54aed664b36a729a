import { error, nearest, type Path, type Problem } from "../../components/common";
import type { Stack } from "./stack";

/** For a key that names an entry of `flotilla:secrets`. It is not quoted: somebody may have typed the secret itself. */
export function checkSecretName(stack: Stack, path: Path, name: string): Problem[] {
  if (stack.secretNames.includes(name)) return [];
  const guess = nearest(name, stack.secretNames);
  const fix = guess
    ? `Did you mean "${guess}"?`
    : "Add it with: pulumi config set --secret --path flotilla:secrets.NAME";
  return [error(path, "This names no entry of this stack's flotilla:secrets.", fix)];
}
