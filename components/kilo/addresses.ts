import { isIP, isIPv4 } from "node:net";
import ipaddr from "ipaddr.js";
import { dnsSubdomain, type Path, port } from "../common";

export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

/** Reads `host:port` or `[v6]:port`. */
export function parseEndpoint(text: string): Endpoint | undefined {
  const [, v6, name = "", digits] = /^(?:\[(.*:.*)\]|([^:]+)):([1-9]\d*)$/.exec(text) ?? [];
  // A name that ends in digits is a mistyped address.
  const isName = dnsSubdomain.safeParse(name).success && !/(^|\.)\d+$/.test(name);
  const valid = v6 === undefined ? isIPv4(name) || isName : isIP(v6) === 6 && !v6.includes("%");
  return valid && port.safeParse(Number(digits)).success ? { host: v6 ?? name, port: Number(digits) } : undefined;
}

/** False for an address that leads to the dialling machine itself, or to no single one. */
export function isRemote(host: string): boolean {
  if (isIP(host) === 0) return host !== "localhost";
  return !["loopback", "unspecified", "multicast", "broadcast"].includes(ipaddr.parse(host).range());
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
  return host !== undefined && isIPv4(host) ? rangeOf(host, path) : undefined;
}

export function overlap(a: Range, b: Range): boolean {
  return a.first <= b.last && b.first <= a.last;
}

/** The address that Kilo gives to a cluster's only location. */
export function firstAddress(cidr: string): string {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(rangeOf(cidr).first + 1);
  return bytes.join(".");
}

const PRIVATE = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"].map((text) => rangeOf(text));

/** As Kilo sees it: RFC 1918 alone. */
export function isPrivate({ first, last }: Range): boolean {
  return PRIVATE.some((range) => range.first <= first && last <= range.last);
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
