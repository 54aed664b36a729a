import assert from "node:assert/strict";
import { join } from "node:path";
import { stringify } from "yaml";
import { planFile } from "../../../fleet/plan";
import { folderWith, stackFileText } from "../../support/offline";
import { STACK } from "./support";

const fromFile = { fromFile: "included" };
const kubeconfig = { apiVersion: "v1", kind: "Config", users: [{ name: "admin", user: { token: "hunter2" } }] };
const FORMS = [stringify(kubeconfig), JSON.stringify(kubeconfig), btoa(stringify(kubeconfig).repeat(4))];

function planWith(cluster, included: string) {
  const text = stackFileText({ clusters: { a: { context: "a", ...cluster } } });
  return planFile(join(folderWith({ included, [STACK]: text }), STACK));
}

describe("text from fromFile", () => {
  const places = {
    context: [{ context: fromFile }, /context: NAME, without fromFile/],
    kubeconfig: [{ kubeconfig: fromFile }, /\{ path: FILE \}/],
    "kubeconfig.path": [{ kubeconfig: { path: fromFile } }, /path: FILE, without fromFile/],
    "kubeconfig.secret": [{ kubeconfig: { secret: fromFile } }, /secret: NAME, without fromFile/],
    "kubeconfig.stack": [{ kubeconfig: { stack: fromFile, output: "o" } }, /ORG\/PROJECT\/STACK/],
    "kubeconfig.output": [{ kubeconfig: { stack: "s", output: fromFile } }, /output: NAME/],
    role: [{ role: fromFile }, /Use one of: hub, spoke/],
    profiles: [{ profiles: [fromFile] }, /no profile \{ fromFile: \S+included \}/],
  };
  for (const [name, [cluster, fix]] of Object.entries(places)) {
    it(`is refused as ${name} if it is a kubeconfig, and not shown`, async () => {
      for (const form of FORMS) {
        await assert.rejects(planWith(cluster, form), ({ message }) => {
          assert.match(message, /has 1 problem/);
          assert.match(message, fix);
          assert.doesNotMatch(message, /hunter2|YXBpVmVy/);
          return true;
        });
      }
    });
  }

  it("is not quoted as a wrong choice, however short", async () => {
    await assert.rejects(planWith({ role: fromFile }, "pw"), /\{ fromFile: \S+included \} is not one of the choices/);
  });

  it("may be a name, which later messages do not quote", async () => {
    const plan = await planWith({ context: fromFile }, "admin@prod");
    assert.equal(plan.stack.clusters[0].context, "admin@prod");
    const [text] = plan.format([{ severity: "error", path: [], cause: "admin@prod is down.", fix: "Wait." }]);
    assert.match(text, /\{ fromFile: \S+included \} is down/);
  });
});
