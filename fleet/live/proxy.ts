/** The proxy variables, read by the rules of kubectl and the provider. Node's libraries know no ranges in NO_PROXY. */
import ipaddr from "ipaddr.js";

function isInRange(host: string, range: string): boolean {
  if (!ipaddr.isValid(host)) return false;
  const [address, [network, bits]] = [ipaddr.parse(host), ipaddr.parseCIDR(range)];
  return address.kind() === network.kind() && address.match(network, bits);
}

function exempts(entry: string, host: string, port: string): boolean {
  if (entry === "*") return true;
  if (ipaddr.isValidCIDR(entry)) return isInRange(host, entry);
  const [, name = entry, onlyPort = port] = /^\[(.*)\]:(\d+)$/.exec(entry) ?? /^([^:]*):(\d+)$/.exec(entry) ?? [];
  if (onlyPort !== port) return false;
  if (ipaddr.isValid(host)) return ipaddr.isValid(name) && String(ipaddr.parse(name)) === String(ipaddr.parse(host));
  // A leading dot stands for the subdomains alone.
  return /^\*?\./.test(name) ? host.endsWith(name.replace("*", "")) : `.${host}`.endsWith(`.${name}`);
}

/** The proxy's address, or nothing if the server is dialled directly. */
export function proxyFor({ protocol, hostname, port }: URL, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const variable = (name: string): string => env[name] || env[name.toLowerCase()] || "";
  const [proxy, usualPort] = protocol === "https:" ? [variable("HTTPS_PROXY"), "443"] : [variable("HTTP_PROXY"), "80"];
  const host = hostname.replace(/^\[|\]$/g, "");
  const entries = variable("NO_PROXY").toLowerCase().split(",");
  const isExempt = ["127.0.0.0/8", "::1", ...entries.map((entry) => entry.trim()).filter(Boolean)].some((entry) =>
    exempts(entry, host, port || usualPort),
  );
  return isExempt || host === "localhost" ? undefined : proxy || undefined;
}
