/**
 * A small internet of network namespaces, joined to nothing else. Each site is a LAN behind a NAT router. Needs root.
 * It stands in for Flannel too: a VXLAN device on each node, and masquerading of pod traffic that leaves the cluster.
 */
import { execFile, execFileSync } from "node:child_process";
import { promisify } from "node:util";
import { firstAddress } from "../../components/kilo/addresses";

let made = 0;
const namespaces = new Set<string>();

export function removeNamespaces() {
  for (const name of namespaces) execFileSync("ip", ["netns", "delete", name]);
  namespaces.clear();
}
process.on("exit", removeNamespaces);

export class Machine {
  readonly netns = `flotilla-${process.pid}-${made++}`;

  constructor() {
    execFileSync("ip", ["netns", "add", this.netns]);
    namespaces.add(this.netns);
    this.sh("ip link set lo up; echo 1 >/proc/sys/net/ipv4/ip_forward");
  }

  sh(script: string) {
    return execFileSync("ip", ["netns", "exec", this.netns, "sh", "-ec", script], { encoding: "utf8" });
  }

  /** Without blocking, since the test process may be relaying API traffic meanwhile. */
  async run(...argv: string[]) {
    return (await promisify(execFile)("ip", ["netns", "exec", this.netns, ...argv])).stdout;
  }

  async reaches(address: string, seconds = 3) {
    try {
      await this.run("ping", "-n", "-c", "1", "-W", String(seconds), address);
      return true;
    } catch (error) {
      // ping exits with 1 when there is no answer, and with 2 when there is no route.
      if (error.code === 1 || /unreachable/i.test(error.stderr)) return false;
      throw error;
    }
  }

  addBridge(name: string, address?: string) {
    this.sh(`ip link add ${name} type bridge; ip link set ${name} up`);
    if (address) this.sh(`ip address add ${address} dev ${name}`);
    return this;
  }

  /** A new machine on one of this one's bridges. */
  attach(bridge: string, address: string, router?: string) {
    const other = new Machine();
    const cable = `veth${made}`;
    this.sh(
      `ip link add ${cable} type veth peer name eth0 netns ${other.netns}; ip link set ${cable} master ${bridge} up`,
    );
    other.sh(`ip address add ${address} dev eth0; ip link set eth0 up`);
    if (router) other.sh(`ip route add default via ${router}`);
    return other;
  }
}

export interface NodeSpec {
  name: string;
  address: string;
  /** A /24. */
  podCidr: string;
}

export interface Node extends NodeSpec {
  machine: Machine;
  pod: Machine;
  podAddress: string;
}

const within = (cidr: string, host: number) => cidr.replace(/\d+\/\d+$/, String(host));
const macOf = (index: number) => `02:00:00:00:00:0${index + 1}`;

function addNode(router: Machine, lan: string, spec: NodeSpec, all: NodeSpec[], podCidr: string): Node {
  const machine = router.attach("lan", `${spec.address}/24`, lan).addBridge("cni0", `${within(spec.podCidr, 1)}/24`);
  machine.sh(`
    ip link add flannel.1 address ${macOf(all.indexOf(spec))} type vxlan id 1 dev eth0 dstport 8472 nolearning
    ip address add ${within(spec.podCidr, 0)}/32 dev flannel.1
    ip link set flannel.1 up
    iptables -t nat -A POSTROUTING -s ${podCidr} ! -d ${podCidr} -j MASQUERADE`);
  for (const [index, other] of all.entries()) {
    if (other === spec) continue;
    machine.sh(`
      ip neighbour add ${within(other.podCidr, 0)} lladdr ${macOf(index)} dev flannel.1
      bridge fdb add ${macOf(index)} dev flannel.1 dst ${other.address}
      ip route add ${other.podCidr} via ${within(other.podCidr, 0)} dev flannel.1 onlink`);
  }
  const podAddress = within(spec.podCidr, 2);
  return { ...spec, machine, podAddress, pod: machine.attach("cni0", `${podAddress}/24`, within(spec.podCidr, 1)) };
}

export class Internet {
  private readonly core = new Machine().addBridge("wan");

  /** `address` is in 198.51.100.0/24. */
  addHost(address: string) {
    return this.core.attach("wan", `${address}/24`);
  }

  /** The site of a cluster of the stack. Its router forwards the gateway's endpoint, if it has one, and nothing else. */
  async addSite(publicAddress: string, { network, kilo }, kube): Promise<Record<string, Node>> {
    const specs = (await kube.list("v1", "Node")).map(({ metadata, spec, status }) => ({
      name: metadata.name,
      address: status.addresses.find(({ type }) => type === "InternalIP").address,
      podCidr: spec.podCIDR,
    }));
    const lan = firstAddress(network.nodeCidrs[0]);
    const router = this.addHost(publicAddress).addBridge("lan", `${lan}/24`);
    router.sh(`
      iptables -t nat -A POSTROUTING -o eth0 -p udp -j MASQUERADE ${kilo.gateway.endpoint ? "" : "--to-ports 40000-49999"}
      iptables -A INPUT -i eth0 -j DROP`);
    const nodes = Object.fromEntries(
      specs.map((spec) => [spec.name, addNode(router, lan, spec, specs, network.podCidr)]),
    );
    if (kilo.gateway.endpoint) {
      const inside = `${nodes[kilo.gateway.node].address}:${kilo.listenPort ?? 51820}`;
      const port = kilo.gateway.endpoint.split(":")[1];
      router.sh(`iptables -t nat -A PREROUTING -i eth0 -p udp --dport ${port} -j DNAT --to-destination ${inside}`);
    }
    return nodes;
  }
}
