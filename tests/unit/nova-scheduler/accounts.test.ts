import assert from "node:assert/strict";
import * as pulumi from "@pulumi/pulumi";
import { novaSchedulerRequirements } from "../../../components";
import { generatedUser } from "../../../components/nova-scheduler/accounts";
import { assertRefused, manifest, manifests, planOf } from "../../support/offline";
import { argsWith, confOf, PATH, recordWith, stackWith, templateOf } from "./fixtures";

const names = (recording, kind) => manifests(recording, kind).map(({ metadata }) => metadata.name);
const dependsOn = ({ resources }, child) =>
  resources.find(({ name }) => name === `hub/nova/${child}`).options.dependsOn;
const jobPod = (recording, suffix) => manifest(recording, "Job", `nova-scheduler-${suffix}`).spec.template.spec;

const EXISTING = {
  database: {
    host: undefined,
    apiName: undefined,
    name: undefined,
    cell0Name: undefined,
    account: { existingSecret: "vault" },
  },
  messaging: { hosts: undefined, vhost: undefined, account: { existingSecret: "vault", key: "mq" } },
};

describe("the Nova scheduler's accounts", () => {
  it("generates nothing and runs no Job when all come from existing Secrets", async () => {
    const recording = await recordWith(EXISTING);
    assert.deepEqual(
      recording.resources.map(({ name }) => name.replace("hub/nova", "")),
      ["", "/service-account", "/config", "/scripts", "/deployment", "/disruption-budget"],
    );
    const { sources } = templateOf(recording).spec.volumes.find(({ name }) => name === "config").projected;
    assert.deepEqual(
      sources.slice(1).map(({ secret }) => [secret.name, secret.items[0].key]),
      [
        ["vault", "nova_database.conf"],
        ["vault", "mq"],
        ["nova-placement", "nova_placement.conf"],
      ],
    );
  });

  it("gives an exported account a Secret and no Job", async () => {
    const recording = await recordWith({ ...EXISTING, placement: { account: { export: true } } });
    assert.deepEqual(names(recording, "Job"), []);
    const { stringData } = manifest(recording, "Secret", "nova-scheduler-placement-1");
    assert.deepEqual(Object.keys(stringData), ["nova_placement.conf", "username", "password"]);
  });

  it("keeps passwords in Secrets, and administrators' logins out of the scheduler's pods", async () => {
    const recording = await recordWith({ placement: { account: { user: "u", password: "hunter2" } } });
    const rest = recording.resources.filter(({ inputs }) => inputs.kind !== "Secret");
    assert.doesNotMatch(JSON.stringify(rest), /hunter2|placeholder~/);
    assert.doesNotMatch(JSON.stringify(templateOf(recording)), /-admin/);
  });

  it("shows a new address in the ConfigMap, although the URL is secret", async () => {
    const conf = confOf(await recordWith({ database: { host: "fd00::1", port: 3307 } }));
    assert.match(conf, /^# Databases: nova_api and nova on \[fd00::1\]:3307$/m);
  });

  it("takes hosts and passwords as Outputs", async () => {
    const settings = (wrap) => ({
      database: { host: wrap("db") },
      messaging: { hosts: [wrap("mq")] },
      placement: { authUrl: wrap("http://k"), account: { user: "u", password: wrap("p") } },
    });
    assert.deepEqual(await recordWith(settings(pulumi.output)), await recordWith(settings(String)));
  });

  it("creates the new account before the rollout, and retires old ones after it", async () => {
    const recording = await recordWith({ generations: { database: 3, messaging: 2 } });
    const jobs = ["create-database-3", "create-messaging-2", "retire-database-3"];
    assert.deepEqual(
      names(recording, "Job"),
      jobs.map((job) => `nova-scheduler-${job}`),
    );
    assert(dependsOn(recording, "create-database-3").includes("hub/nova/account-database-3"));
    for (const job of jobs.slice(0, 2)) assert(dependsOn(recording, "deployment").includes(`hub/nova/${job}`));
    assert(dependsOn(recording, "retire-database-3").includes("hub/nova/deployment"));
    assert.deepEqual(jobPod(recording, "retire-database-3").containers[0].args.slice(-2), [
      "--keep=previous",
      "--after=180",
    ]);
  });

  it("adds the old pods' grace period to the wait for their account's retirement", async () => {
    const recording = await recordWith({ generations: { database: 3 }, readiness: { timeoutSeconds: 60 } });
    const limits = manifests(recording, "Job").map(({ metadata }) => metadata.annotations["pulumi.com/timeoutSeconds"]);
    assert.deepEqual(limits, ["60", "60", "240"]);
  });

  it("names accounts apart for each installation and each password, within MySQL's limit", async () => {
    const user = (identity, password) =>
      new Promise((resolve) =>
        generatedUser(pulumi.output(identity), 9_999_999, pulumi.output(password)).apply(resolve),
      );
    const [one, again, otherPassword, otherStack] = await Promise.all([
      user("a", "x"),
      user("a", "x"),
      user("a", "y"),
      user("b", "x"),
    ]);
    const owner = (name) => /^nova_sched_([0-9a-f]{8})_9999999_[0-9a-f]{4}$/.exec(name)[1];
    assert(one === again && one !== otherPassword && one.length <= 32);
    assert.equal(owner(one), owner(otherPassword));
    assert.notEqual(owner(one), owner(otherStack));
  });

  it("keeps the kubelet from expanding names in a Job's arguments", async () => {
    const { args } = jobPod(await recordWith({ messaging: { vhost: "$(HOME)" } }), "create-messaging-1").containers[0];
    assert.deepEqual(args, ["create", "--url=http://mq-0:15672", "--url=http://mq-1:15672", "--vhost=$$(HOME)"]);
  });

  it("asks for the role that the release's Placement needs", async () => {
    for (const [release, role] of [
      ["zed", "admin"],
      ["2023.1", "service"],
    ]) {
      const recording = await recordWith({ release, placement: { account: { adminSecret: "ks" } } });
      assert.equal(jobPod(recording, "create-placement-1").containers[0].args.at(-1), `--role=${role}`);
    }
  });

  for (const [changes, path, pattern] of [
    [
      { placement: { account: {} } },
      "placement.account",
      /existingSecret, user with passwordFrom, adminSecret or export/,
    ],
    [{ placement: { account: { export: false } } }, "placement.account", /where the account comes from/],
    [{ placement: { account: { export: true, adminSecret: "a" } } }, "placement.account", /one source/],
    [{ placement: { account: { user: "u" } } }, "placement.account", /Add passwordFrom/],
    [
      { placement: { account: { user: "u", passwordFrom: "hunter2" } } },
      "placement.account.passwordFrom",
      /^(?!.*hunter2).*no entry/,
    ],
    [{ placement: { account: { export: true, password: "x" } } }, "placement.account.password", /not a known key/],
    [
      { placement: { account: { export: true, keepPrevious: false } } },
      "placement.account.keepPrevious",
      /does nothing/,
    ],
    [{ placement: { roles: ["admin"] } }, "placement.roles", /does nothing/],
    [{ placement: { authUrl: "http://u:p@keystone" } }, "placement.authUrl", /no user or password/],
    [{ database: { ...EXISTING.database, host: "db" } }, "database.host", /does nothing beside existingSecret/],
    [{ database: { cell0Name: undefined } }, "database.cell0Name", /required/],
    [{ database: { host: "db:3306" } }, "database.host", /port has its own key/],
    [{ database: { name: "nova_api" } }, "database.name", /API database/],
    [{ database: { name: "a`b" } }, "database.name", /letters, digits/],
    [{ messaging: { hosts: ["fd00::1", "mq"] } }, "messaging.hosts", /IPv6/],
    [{ messaging: { vhost: "a#b" } }, "messaging.vhost", /cannot reach/],
  ]) {
    it(`refuses ${path}: ${pattern.source}`, () => assertRefused(stackWith(changes), `${PATH}.${path}`, pattern));
  }

  it("refuses a database password that PyMySQL would send as Latin-1", async () => {
    const database = { cell0Name: undefined, account: { user: "u", password: "café" } };
    await assert.rejects(recordWith({ database }), /outside ASCII/);
  });

  it("rotates by the cluster's counters, and only generated accounts", async () => {
    const { recording } = await planOf(stackWith({}, { rotate: { novaMessaging: 2 } }));
    assert.deepEqual(names(recording, "Secret"), ["nova-scheduler-database-1", "nova-scheduler-messaging-2"]);
    await assertRefused(
      stackWith({}, { rotate: { novaPlacement: 2 } }),
      "clusters.hub.rotate.novaPlacement",
      /generates no/,
    );
    await assert.rejects(recordWith({ generations: { placement: 2 } }), /Only a generated account/);
  });
});

describe("what the Nova scheduler requires", () => {
  it("lists the namespace and each Secret with its keys", () => {
    const required = novaSchedulerRequirements(
      argsWith({
        database: {
          tls: { caSecret: "ca", clientSecret: "client" },
          account: { adminSecret: "db", adminKeys: { password: "root" } },
        },
        snippets: [{ configMap: "more", key: "a.conf" }],
      }),
    );
    assert.deepEqual(
      required.map(({ kind, name, keys = [] }) => [kind, name, ...keys].join(" ")),
      [
        "Namespace openstack",
        "Secret db username root",
        "Secret ca ca.crt",
        "Secret client tls.crt tls.key",
        "Secret mq-admin username password",
        "Secret nova-placement nova_placement.conf",
        "ConfigMap more a.conf",
      ],
    );
  });

  it("says what is wrong with an existing snippet, and quotes none of it", () => {
    const { inspect, standIn } = novaSchedulerRequirements(argsWith()).find(({ name }) => name === "nova-placement");
    const faultOf = (text) => inspect({ data: { "nova_placement.conf": Buffer.from(text).toString("base64") } });
    assert.equal(faultOf(standIn.stringData["nova_placement.conf"]), undefined);
    assert.equal(faultOf("[placement]\r\nusername = u\r\npassword = hunter\\$two\r\n"), undefined);
    assert.equal(faultOf("[placement]\nauth_type = v3applicationcredential\n"), undefined);
    for (const [text, pattern] of [
      ["hunter2", /line 1/],
      ["\uFEFF[placement]", /byte order mark/],
      ["[placement]\nusername = hunter\n", /does not set \[placement\] password/],
      ["[placement]\nusername = u\npassword = a$hunter\n", /has a \$ in/],
    ]) {
      assert.match(faultOf(text), pattern);
      assert.doesNotMatch(faultOf(text), /hunter/);
    }
  });
});
