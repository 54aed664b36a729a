/** What actionlint does not check: who gets which credentials, and that the steps' scripts do their job. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { mapValues } from "../../../components/common";
import { folderWith, ROOT } from "../../support/offline";

const folder = join(ROOT, ".github", "workflows");
const workflows = Object.fromEntries(
  readdirSync(folder).map((name) => [name, parse(readFileSync(join(folder, name), "utf8"))]),
);
const jobs = Object.entries(workflows).flatMap(([file, { jobs }]) =>
  Object.entries(jobs).map(([id, job]) => ({ ...job, id: `${file} ${id}` })),
);
const actions = readdirSync(join(ROOT, ".github", "actions")).map(
  (name) => parse(readFileSync(join(ROOT, ".github", "actions", name, "action.yml"), "utf8")).runs,
);
const steps = [...jobs, ...actions].flatMap((each) => each.steps ?? []);

describe("the workflows", () => {
  it("grant nothing by default, and write access to the comment job alone", () => {
    for (const { permissions } of Object.values(workflows)) assert.deepEqual(permissions, {});
    const writers = jobs.filter(({ permissions: { "id-token": _, ...rest } }) => Object.values(rest).includes("write"));
    assert.deepEqual(
      writers.map(({ id }) => id),
      ["review.yml comment"],
    );
  });

  it("let just the jobs with credentials, and their callers, log in by OIDC", () => {
    const mayLogIn = jobs.filter(({ permissions }) => permissions["id-token"] === "write");
    assert.deepEqual(
      mayLogIn,
      jobs.filter((job) => JSON.stringify(job).includes("secrets")),
    );
    for (const job of mayLogIn) assert.ok(job.environment ?? job.uses, job.id);
  });

  it("give secrets only to jobs that are idle until a variable is set, and never to a fork", () => {
    const trusted = jobs.filter((job) => JSON.stringify(job).includes("secrets"));
    assert.equal(trusted.length, 8);
    for (const job of trusted) assert.match(job.if, /vars\.FLOTILLA_\w*STACKS|outputs\.live != '\[\]'/, job.id);
    assert.match(
      workflows["review.yml"].jobs.stacks.outputs.live,
      /head\.repo\.full_name == github\.repository && .*vars\.FLOTILLA_PREVIEW_STACKS/,
    );
    for (const { on } of Object.values(workflows))
      assert.doesNotMatch(JSON.stringify(on), /pull_request_target|workflow_run/);
  });

  it("pin each action to a commit, keep no git credentials, and put no expression in a script", () => {
    for (const { uses = "./", run = "", with: inputs } of steps) {
      assert.match(uses, /^\.\/|@[0-9a-f]{40}$/);
      assert.ok(!run.includes("${{"), run);
      if (uses.startsWith("actions/checkout")) assert.equal(inputs["persist-credentials"], false);
    }
  });

  /** Runs a job's review step as the runner does, with an `npx` that prints a report and exits with `code`. */
  function runReview(job, code: number) {
    const cwd = folderWith({ npx: `#!/bin/sh\necho report\nexit ${code}\n`, summary: "" });
    chmodSync(join(cwd, "npx"), 0o755);
    const { run } = job.steps.find((step) => step.run?.includes("flotilla review"));
    const env = { PATH: `${cwd}:${process.env.PATH}`, STACK: "prod", GITHUB_STEP_SUMMARY: "summary" };
    const { status } = spawnSync("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", run], { cwd, env });
    return [status, readFileSync(join(cwd, "summary"), "utf8")];
  }

  it("fail a review that fails, and keep its report", () => {
    const { defaults, jobs } = workflows["review.yml"];
    // Only a named shell gets pipefail.
    assert.equal(defaults.run.shell, "bash");
    for (const job of [jobs.offline, jobs.live]) assert.deepEqual(runReview(job, 1), [1, "report\n"]);
  });

  it("run install scripts only where Flotilla comes from git, and has to be built", () => {
    const { run } = steps.find((step) => step.run?.includes("npm ci"));
    const flagFor = (flotilla) => {
      const manifest = JSON.stringify({ dependencies: { flotilla } });
      const cwd = folderWith({ npm: '#!/bin/sh\necho "$2"\n', "package.json": manifest });
      chmodSync(join(cwd, "npm"), 0o755);
      const env = { PATH: `${cwd}:${process.env.PATH}`, FORCE_COLOR: "1" };
      return spawnSync("bash", ["-ec", run], { cwd, env, encoding: "utf8" }).stdout.trim();
    };
    assert.deepEqual([undefined, "file:vendor/a.tgz", "git+https://git.example.com/a.git#abc"].map(flagFor), [
      "--ignore-scripts=true",
      "--ignore-scripts=true",
      "--ignore-scripts=false",
    ]);
  });

  /** Runs a step's script in a folder with these files, where each of `programs` is a shell script. */
  function runStep({ run }, programs, env, files = {}) {
    const cwd = folderWith({ ...files, ...mapValues(programs, (text) => `#!/bin/sh\n${text}\n`) });
    for (const name of Object.keys(programs)) chmodSync(join(cwd, name), 0o755);
    return spawnSync("bash", ["--norc", "-eo", "pipefail", "-c", run], {
      cwd,
      env: { PATH: `${cwd}:${process.env.PATH}`, ...env },
      encoding: "utf8",
    });
  }

  it("go on after a stack that leaves a site behind, and stop after one that fails", () => {
    const step = workflows["batch.yml"].jobs.up.steps.at(-1);
    const outcomes = [
      ["prod.north", 0],
      ["--behind", 3],
      ["prod", 1],
    ].map(([STACK, code]) => {
      const { status, stdout } = runStep(step, { npx: `echo "$7"; exit ${code}` }, { FLEET: "prod", STACK });
      return [status, stdout.split("\n")[0], stdout.includes("::warning::")];
    });
    assert.deepEqual(outcomes, [
      [0, "--only=prod.north", false],
      [0, "--behind", true],
      [1, "--only=prod", false],
    ]);
  });

  it("put the organization before the stack, and pass the clusters to leave out as one word", () => {
    const online = [
      workflows["batch.yml"].jobs.up,
      workflows["drift.yml"].jobs.drift,
      workflows["review.yml"].jobs.live,
    ];
    for (const job of online) {
      const step = job.steps.find(({ run }) => run?.includes("-- flotilla"));
      assert.match(`${step.env.ORGANIZATION} ${step.env.EXCLUDE}`, /FLOTILLA_ORGANIZATION .*FLOTILLA_EXCLUDE/);
      const argsWith = (env) => {
        const base = { FLEET: "prod", STACK: "prod", GITHUB_STEP_SUMMARY: "summary" };
        const args = runStep(step, { npx: 'printf "%s\\n" "$@" >&2' }, { ...base, ...env }).stderr.split("\n");
        return [args[args.indexOf("--stack") + 1], args.find((arg) => arg.startsWith("--exclude"))];
      };
      assert.deepEqual(argsWith({ ORGANIZATION: "", EXCLUDE: "" }), ["prod", "--exclude="]);
      assert.deepEqual(argsWith({ ORGANIZATION: "acme", EXCLUDE: "a *" }), ["acme/prod", "--exclude=a *"]);
    }
  });

  it("review each fleet once, and no group's file by itself", () => {
    const [fleet, group] = ["config:\n  flotilla:clusters: {}\n", "encryptionsalt: x\n"];
    const files = {
      "Pulumi.yaml": "",
      "Pulumi.prod.yaml": fleet,
      "Pulumi.prod.north.yaml": group,
      "Pulumi.prod.eu.yaml": fleet,
    };
    const programs = { yq: "echo .", jq: 'shift 3; echo "$@" >&2' };
    const { stderr } = runStep(
      workflows["review.yml"].jobs.stacks.steps.at(-1),
      programs,
      { GITHUB_OUTPUT: "out" },
      files,
    );
    assert.equal(stderr, "Pulumi.prod.eu.yaml Pulumi.prod.yaml\n");
  });

  it("say nothing at night unless there is drift", () => {
    const { drift } = workflows["drift.yml"].jobs;
    assert.deepEqual(
      [runReview(drift, 0), runReview(drift, 1)],
      [
        [0, ""],
        [1, "report\n"],
      ],
    );
  });
});
