import assert from "node:assert/strict";
import { formatPath, requireData } from "../../../components/common";
import { orderOf } from "../../../fleet/recording/order";

const CLUSTER = { id: "a", name: "a" };

function object(name, apiVersion, kind, metadata, { traits, dependsOn = [], ...fields } = {}) {
  const inputs = { apiVersion, kind, metadata, ...fields };
  return { type: `kubernetes:${apiVersion}:${kind}`, name: `a/${name}`, inputs, options: { dependsOn }, traits };
}

function chart(addition, after = []) {
  const [type, options] = ["kubernetes:helm.sh/v3:Release", { dependsOn: [] }];
  return { type, name: `a/charts/${addition}`, inputs: { namespace: "team" }, options, traits: { addition, after } };
}

const namespace = (name, traits?) => object(name, "v1", "Namespace", { name: "team" }, { traits });
const secret = (addition, after?) =>
  object(`objects/${addition}`, "v1", "Secret", { name: addition, namespace: "team" }, { traits: { addition, after } });

function ordered(resources, stated = {}) {
  const { order, problems } = orderOf([CLUSTER], { resources }, () => stated);
  return {
    order: Object.fromEntries(order),
    problems: problems.map((each) => `${formatPath(each.path)} ${each.cause}`),
  };
}

describe("the order of charts and objects", () => {
  it("puts a chart after its namespace, even if that shares an entry with what comes after the chart", () => {
    const { order, problems } = ordered([
      chart("db"),
      namespace("objects/team", { addition: "login", after: ["db"] }),
      secret("login", ["db"]),
    ]);
    assert.deepEqual(problems, []);
    assert.deepEqual(order, {
      "a/charts/db": ["a/objects/team"],
      "a/objects/login": ["a/objects/team", "a/charts/db"],
    });
  });

  it("lets a component make the namespace of an object that it requires", () => {
    const account = object("nova/account", "v1", "ServiceAccount", { name: "nova", namespace: "team" });
    const stated = { nova: [requireData("Secret", { namespace: "team", name: "login" }, { reason: "" })] };
    const { order } = ordered([namespace("nova/namespace"), account, secret("login")], stated);
    assert.deepEqual(order, { "a/objects/login": ["a/nova/namespace"], "a/nova/account": ["a/objects/login"] });
  });

  it("refuses a ring, and names its members", () => {
    assert.deepEqual(ordered([chart("db", ["login"]), secret("login", ["db"])]).problems, [
      "clusters.a.charts.db.after None of these could be created first: the chart db waits for Secret team/login, which waits for the chart db.",
    ]);
  });

  it("refuses a name that is unknown, ambiguous or the entry's own", () => {
    assert.deepEqual(ordered([chart("db"), secret("db"), secret("login", ["cache", "db", "login"])]).problems, [
      'clusters.a.objects.login.after[0] Cluster a has no entry "cache" under objects or charts.',
      'clusters.a.objects.login.after[1] Both objects and charts have an entry "db".',
      "clusters.a.objects.login.after[2] An entry cannot come after itself.",
    ]);
  });
});
