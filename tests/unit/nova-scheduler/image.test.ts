import assert from "node:assert/strict";
import { assertRefused, manifests, problemsOf } from "../../support/offline";
import { DIGEST, PATH, recordWith, stackWith, templateOf } from "./fixtures";

const OLD = "docker.io/openstackhelm/nova";
const NEW = "quay.io/airshipit/nova";
const TAG = "clusters.hub.images.overrides.novaScheduler.tag";

const imagesWith = (override) => (override ? { overrides: { novaScheduler: override } } : {});
const stackOf = (changes, override?) => stackWith(changes, { images: imagesWith(override) });

async function imageProblems(release, override?) {
  const problems = await problemsOf(stackOf({ release }, override));
  return problems.filter(({ code }) => /image|tag/.test(code)).map(({ code, path }) => `${code} ${path}`);
}

describe("the Nova scheduler's image", () => {
  for (const [release, override, expected] of [
    ["zed", undefined, `${OLD}:zed-ubuntu_jammy`],
    ["2023.1", undefined, `${OLD}:2023.1-ubuntu_jammy`],
    ["2023.2", undefined, `${NEW}:2023.2-ubuntu_jammy`],
    ["2025.1", undefined, `${NEW}:2025.1-ubuntu_noble`],
    ["2025.1", { tag: "mine" }, `${NEW}:mine`],
    ["zed", { tag: "zed-ubuntu_focal" }, `${OLD}:zed-ubuntu_focal`],
    ["zed", { digest: DIGEST }, `${OLD}@${DIGEST}`],
    ["zed", { repository: "example.org/nova" }, "example.org/nova:zed-ubuntu_jammy"],
    ["2023.1", { tag: "2023.2-ubuntu_jammy" }, `${NEW}:2023.2-ubuntu_jammy`],
    ["2023.2", { tag: `2023.1@${DIGEST}` }, `${OLD}:2023.1@${DIGEST}`],
  ]) {
    it(`is ${expected} for ${release}, in every container`, async () => {
      const recording = await recordWith({ release, images: imagesWith(override) });
      const pods = [templateOf(recording), ...manifests(recording, "Job").map(({ spec }) => spec.template)];
      const containers = pods.flatMap(({ spec }) => [...(spec.initContainers ?? []), ...spec.containers]);
      assert.deepEqual([...new Set(containers.map(({ image }) => image))], [expected]);
    });
  }

  it("is warned of while its tag has neither a date nor a digest", async () => {
    for (const release of ["zed", "2025.1"])
      assert.deepEqual(await imageProblems(release), [`moving-tag ${PATH}.release`]);
    for (const tag of ["2025.1-ubuntu_jammy", "latest"])
      assert.deepEqual(await imageProblems("2025.1", { tag }), [`moving-tag ${TAG}`]);
    for (const pin of [{ digest: DIGEST }, { tag: "2025.1-ubuntu_noble-20260801" }, { tag: `2025.1-a_b@${DIGEST}` }])
      assert.deepEqual(await imageProblems("2025.1", pin), []);
  });

  it("is warned of if its tag names another release, and is not judged if it names none", async () => {
    for (const tag of ["2024.2-ubuntu_jammy", "2027.1", "yoga-ubuntu_focal", "master-ubuntu_noble", "stable-zed"])
      assert.deepEqual(await imageProblems("2025.1", { tag, digest: DIGEST }), [`nova-image-other-release ${TAG}`]);
    for (const tag of ["mine", "2024.10", "trained"]) assert.deepEqual(await imageProblems("2025.1", { tag }), []);
  });

  it("is refused if it is too old for an option in conf", async () => {
    const conf = { filter_scheduler: { image_props_weight_multiplier: 2 } };
    const stack = stackOf({ conf }, { tag: "2024.1-ubuntu_jammy" });
    await assertRefused(stack, TAG, /image of 2024.1, which lacks .*image_props_weight_multiplier/);
  });

  it("gets a cache of bytecode that the wait fills for the scheduler and its probes", async () => {
    const { initContainers, containers, volumes } = templateOf(await recordWith()).spec;
    for (const { env, volumeMounts } of [...initContainers, ...containers]) {
      assert.match(env.find(({ name }) => name === "PYTHONPYCACHEPREFIX").value, /^\/tmp\//);
      const { name } = volumeMounts.find(({ mountPath }) => mountPath === "/tmp");
      assert.deepEqual(volumes.find((each) => each.name === name).emptyDir, {});
    }
  });
});
