import { isIP, isIPv4, isIPv6 } from "node:net";
import ipaddr from "ipaddr.js";
import { dnsSubdomain, type Path, port } from "../common";

export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

/** Reads `host:port` or `[v6]:port`. A name is given as Kilo needs it: in lower case, with no final dot. */
export function parseEndpoint(text: string): Endpoint | undefined {
  const [, v6, written = "", digits] = /^(?:\[(.*:.*)\]|([^:]+)):([1-9]\d*)$/.exec(text) ?? [];
  const name = written.toLowerCase().replace(/(?<=[a-z])\.$/, "");
  // A name that ends in digits is a mistyped address.
  const isName = dnsSubdomain.safeParse(name).success && !/(^|\.)\d+$/.test(name);
  const valid = v6 === undefined ? isIPv4(name) || isName : isIP(v6) === 6 && !v6.includes("%");
  return valid && port.safeParse(Number(digits)).success ? { host: v6 ?? name, port: Number(digits) } : undefined;
}

export function formatEndpoint({ host, port }: Endpoint): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/** One spelling for each address. An IPv4 address that is written as IPv6 becomes IPv4. */
function plainHost(host: string): string {
  return isIP(host) ? ipaddr.process(host).toString() : host;
}

/** The same text for all spellings of one endpoint. */
export function endpointIdentity(text: string): string {
  const endpoint = parseEndpoint(text);
  return endpoint ? formatEndpoint({ ...endpoint, host: plainHost(endpoint.host) }) : text;
}

/** True for an address that separate sites may each use for a machine of their own. */
export function isSiteLocal(host: string): boolean {
  if (isIP(host) === 0) return /^[^.]+$|\.(local|lan|internal|home\.arpa)$/.test(host);
  return ["private", "carrierGradeNat", "linkLocal", "uniqueLocal"].includes(ipaddr.process(host).range());
}

/** False for an address that leads to the dialling machine itself, or to no single one. */
export function isRemote(host: string): boolean {
  if (isIP(host) === 0) return host !== "localhost";
  return !["loopback", "unspecified", "multicast", "broadcast"].includes(ipaddr.process(host).range());
}

/** An IPv4 range, and the setting that it comes from. */
export interface Range {
  readonly text: string;
  readonly path: Path;
  readonly first: number;
  readonly last: number;
}

/** `text` is a range without host bits, or one address. */
export function rangeOf(text: string, path: Path = []): Range {
  const [address, bits] = ipaddr.IPv4.parseCIDR(text.includes("/") ? text : `${text}/32`);
  const first = Buffer.from(address.octets).readUInt32BE();
  return { text, path, first, last: first + 2 ** (32 - bits) - 1 };
}

/** A host as a range of one address. A name or an IPv6 address gives none. */
export function hostRange(host: string | undefined, path: Path): Range | undefined {
  const plain = plainHost(host ?? "");
  return isIPv4(plain) ? rangeOf(plain, path) : undefined;
}

export function overlap(a: Range, b: Range): boolean {
  return a.first <= b.last && b.first <= a.last;
}

export function contains(outer: Range, inner: Range): boolean {
  return outer.first <= inner.first && inner.last <= outer.last;
}

/** The address that Kilo gives to a cluster's only location. */
export function firstAddress(cidr: string): string {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(rangeOf(cidr).first + 1);
  return bytes.join(".");
}

export const PRIVATE_RANGES = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"].map((text) => rangeOf(text));

/** As Kilo sees it: RFC 1918 alone. */
export function isPrivate(range: Range): boolean {
  return PRIVATE_RANGES.some((each) => contains(each, range));
}

/** Ranges that do not overlap. They are kept sorted, so that a hub's thousands need no scan. */
export class RangeSet<T extends Range> {
  private readonly ranges: T[] = [];

  overlapping(range: Range): T | undefined {
    const next = this.ranges[this.positionOf(range)];
    return next && overlap(next, range) ? next : undefined;
  }

  /** Adds the range, or else returns one that is in its way. */
  add(range: T): T | undefined {
    const other = this.overlapping(range);
    if (!other) this.ranges.splice(this.positionOf(range), 0, range);
    return other;
  }

  /** The index of the first range that does not end before this one starts. */
  private positionOf({ first }: Range): number {
    let [low, high] = [0, this.ranges.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.ranges[middle] as T).last < first) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
