import { assertProblems, read, withCluster } from "./support";

const withProfile = (...lines) =>
  read(`${withCluster()}  flotilla:profiles:\n    spare:\n${lines.map((line) => `      ${line}\n`).join("")}`);

describe("a profile that no cluster uses", () => {
  it("gets a warning at each fault, with the usual advice", () => {
    assertProblems(
      withProfile("wave: soon", "devicePlugin: { migStrateg: mixed }"),
      /^warning: \S+:7:\d+ profiles.spare.wave\n/,
      /^warning: \S+:8:\d+ profiles.spare.devicePlugin.migStrateg\n.*migStrategy/,
    );
  });

  it("may lack what a cluster needs, and may switch a component off or remove a key", () => {
    assertProblems(withProfile("novaScheduler: { namespace: openstack }", "kilo: false", "wave: null"));
  });
});
