import assert from "node:assert/strict";
import type { Live } from "./live";

/** Every generated password in the state, by logical name. */
export async function passwordsOf(live: Live): Promise<Record<string, string>> {
  const { deployment } = JSON.parse((await live.pulumi(["stack", "export", "--show-secrets"])).stdout);
  const passwords = deployment.resources.filter(({ type }) => type.endsWith(":RandomPassword"));
  return Object.fromEntries(
    passwords.map(({ urn, outputs }) => [urn.split("::").at(-1), JSON.parse(outputs.result.plaintext)]),
  );
}

/** The secret as it is, and the part of its base64 that is the same wherever in a file it stands. */
function spellings(secret: string): string[] {
  return [secret, ...[0, 1, 2].map((offset) => btoa(secret.slice(offset)).slice(0, -4))];
}

export function assertHidden(secrets: Record<string, string>, texts: Record<string, string>) {
  for (const [where, text] of Object.entries(texts)) {
    const shown = Object.keys(secrets).filter((name) => spellings(secrets[name]).some((each) => text.includes(each)));
    assert.deepEqual(shown, [], `shown in ${where}`);
  }
}
