import { east, edge, hub } from "../../support/mesh";
import { assertWarnings, dialledAt, refuses } from "./cases";

describe("a spoke's apiServer", () => {
  const stack = {
    kueue: { mode: "direct", flavors: { cpu: {} }, queues: { batch: { namespaces: ["team"], flavors: ["cpu"] } } },
  };
  const kueue = { quotas: { batch: { cpu: { cpu: 1, memory: "1Gi" } } } };
  const at = (host, cluster) => ({ ...cluster, kueue, apiServer: `https://${host}:6443`, tlsServerName: "kubernetes" });

  refuses(
    [
      [
        "a WireGuard address without a link",
        { edge: at("10.4.2.1", edge({ gateway: null })) },
        "edge.apiServer",
        /wireguardCidr.*no link carries.*kilo\.gateway/,
      ],
      [
        "a WireGuard address without Kilo",
        { edge: at("10.4.2.1", { ...edge(), kilo: false }) },
        "edge.apiServer",
        /no link carries/,
      ],
      [
        "a Service address that is not advertised",
        { edge: at("10.43.0.1", edge({ advertise: [] })) },
        "edge.apiServer",
        /Add "services"/,
      ],
      [
        "a node behind NAT that is not advertised",
        { edge: at("192.168.1.5", edge()) },
        "edge.apiServer",
        /Add "nodes"/,
      ],
      [
        "a WireGuard address other than the gateway's",
        { edge: at("10.4.2.2", edge()) },
        "edge.apiServer",
        /Use 10\.4\.2\.1/,
      ],
      [
        "an address that leads to another spoke",
        { edge: at("10.21.0.1", edge()), east: east() },
        "edge.apiServer",
        /clusters\.east\.network\.serviceCidr.*not to edge/,
      ],
      [
        "an address in a range that the spoke receives",
        { edge: at("10.11.0.9", edge()) },
        "edge.apiServer",
        /own API traffic/,
      ],
      [
        "an address that the hub's pods could not use",
        { hub: hub({ cni: "kilo", advertise: [] }), edge: at("10.4.2.1", edge()) },
        "edge.apiServer",
        /"pods" to the hub's/,
      ],
    ],
    stack,
  );

  it("may be anything that a link carries, or that lies outside the mesh", async () => {
    for (const host of [
      "10.4.2.1",
      "10.43.0.1",
      "192.168.1.5",
      "127.0.0.1",
      "203.0.113.5",
      "api.example.com",
      "[2001:db8::1]",
    ]) {
      await assertWarnings({ edge: at(host, edge({ advertise: ["services", "nodes"] })) }, [], stack);
    }
    await assertWarnings({ east: at("192.168.20.5", dialledAt("192.168.20.6:51820")) }, [], stack);
  });

  it("gets a warning where only the user can know", async () => {
    await assertWarnings({ east: at("192.168.20.5", east()) }, ["east.apiServer"], stack);
    await assertWarnings({ edge: { ...at("10.4.2.1", edge()), tlsServerName: null } }, ["edge.apiServer"], stack);
  });
});
