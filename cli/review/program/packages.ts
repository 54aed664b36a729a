/** The packages that a project pins. */
import { hash } from "node:crypto";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { checksum, type PlainObject, UserError, valueAt } from "../../../components/common";
import { digestOf, filesAt } from "./sources";

export const LOCK = "package-lock.json";
const OTHER_LOCKS = ["npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock"];

interface Locked {
  readonly version?: string;
  readonly resolved?: string;
  readonly integrity?: string;
  /** True for a folder of the repository, which `resolved` names. */
  readonly link?: boolean;
  readonly dependencies?: PlainObject;
  readonly optionalDependencies?: PlainObject;
  readonly peerDependencies?: PlainObject;
}

function readJson(file: string): unknown {
  if (!existsSync(file)) return undefined;
  try {
    return JSON.parse(readFileSync(file, "utf8").trimStart());
  } catch {
    throw new UserError(`${basename(file)} is not valid JSON.\n  Mend it: a review reads which packages it names.`);
  }
}

export function isOutside(path: string): boolean {
  return isAbsolute(path) || path.split(sep).includes("..");
}

/** `start` and the folders above it, up to `top`. */
function upFrom(start: string, top: string): string[] {
  return start === top || dirname(start) === start ? [start] : [start, ...upFrom(dirname(start), top)];
}

/** The registry's address says nothing about a package, and differs behind a mirror. */
function identityOf({ version, integrity, resolved = "" }: Locked): unknown {
  return resolved.startsWith("git") ? resolved.split("#")[1] : [version, integrity];
}

export class Packages {
  /** Where `npm ci` runs. In a workspace, that is above the project. */
  readonly root: string;
  readonly manifest: unknown;
  /** The text of npm's lock file. */
  readonly lock: string | undefined;
  private readonly home: string;
  private readonly locked: Readonly<Record<string, Locked>>;

  /** Nothing above `top` is looked at. */
  constructor(
    folder: string,
    private readonly top: string,
  ) {
    const nearest = (...names: string[]): string | undefined =>
      upFrom(folder, top).find((each) => names.some((name) => existsSync(join(each, name))));
    this.home = nearest("package.json") ?? folder;
    this.root = nearest(LOCK, ...OTHER_LOCKS) ?? this.home;
    this.manifest = readJson(join(this.home, "package.json"));
    const file = join(this.root, LOCK);
    this.lock = existsSync(file) ? readFileSync(file, "utf8") : undefined;
    this.locked = (valueAt(readJson(file), ["packages"]) ?? {}) as Packages["locked"];
  }

  /** True if package.json or the lock file names it. */
  has(name: string): boolean {
    return this.specOf(name) !== undefined || this.entryOf(name) !== undefined;
  }

  isFromGit(name: string): boolean {
    return this.entryOf(name)?.resolved?.startsWith("git") ?? false;
  }

  /** True if npm's lock file holds the package itself, so that `npm ci` can install it anywhere. */
  pins(name: string): boolean {
    const entry = this.entryOf(name);
    return entry !== undefined && !entry.link;
  }

  folderOf(name: string): string {
    return join(this.root, this.placeOf(name) ?? "");
  }

  /** `0.1.0`, with the commit or the tarball if it comes from one. */
  describe(name: string): string {
    const { version = "?", resolved = "", integrity = "" } = this.entryOf(name) ?? {};
    const source = resolved.startsWith("git") ? resolved.split("#")[1] : hash("sha256", integrity);
    return `${version} (${resolved.startsWith("file:") ? `${basename(resolved)}, ` : ""}${source?.slice(0, 8)})`;
  }

  /** Changes with the package alone. */
  digestOf(name: string): string {
    const entry = this.entryOf(name);
    return entry && !entry.link ? checksum(this.contentsOf(entry)) : this.digestWithDependencies(name);
  }

  /** Changes with the package, and with each that it brings. */
  digestWithDependencies(name: string): string {
    const found = new Map<string, unknown>();
    const visit = (place: string | undefined): void => {
      const entry = place === undefined ? undefined : this.locked[place];
      if (place === undefined || !entry || found.has(place)) return;
      found.set(place, entry.link ? this.digestsAt(entry.resolved) : this.contentsOf(entry));
      if (entry.link) visit(entry.resolved);
      const needs = { ...entry.dependencies, ...entry.optionalDependencies, ...entry.peerDependencies };
      for (const each of Object.keys(needs)) visit(this.placeOf(each, place));
    };
    visit(this.placeOf(name));
    if (found.size > 0) return checksum(Array.from(found.values(), checksum).sort());
    // Without npm's lock file, any change to another one may be this package's.
    const spec = this.specOf(name);
    const tarball = /^file:(.*\.tgz)$/.exec(spec ?? "")?.[1];
    const files = [...OTHER_LOCKS, ...(tarball ? [relative(this.root, resolve(this.home, tarball))] : [])];
    return checksum([spec, files.map((file) => this.digestsAt(file))]);
  }

  /** True if `folder` is this package in the project's node_modules, and is what the lock file and its tarball say. */
  isInstalledAt(name: string, folder: string): boolean {
    const [place = "", entry = {}] = [this.placeOf(name), this.entryOf(name)];
    const installed = valueAt(readJson(join(this.root, "node_modules", ".package-lock.json")), ["packages", place]);
    const tarball = entry.resolved?.startsWith("file:") ? resolve(this.root, entry.resolved.slice("file:".length)) : "";
    return (
      realpathIfAny(this.folderOf(name)) === folder &&
      checksum(identityOf(installed ?? {})) === checksum(identityOf(entry)) &&
      (!existsSync(tarball) || entry.integrity === `sha512-${hash("sha512", readFileSync(tarball), "base64")}`)
    );
  }

  private specOf(name: string): string | undefined {
    const specs = ["dependencies", "devDependencies"].map((part) => valueAt(this.manifest, [part, name]));
    return specs.find((spec) => typeof spec === "string");
  }

  /** The key of the lock file at which Node would find a package from the folder `from`. */
  private placeOf(name: string, from = relative(this.root, this.home).replaceAll(sep, "/")): string | undefined {
    const places = upFrom(from || ".", ".").map((folder) => posix.join(folder, "node_modules", name));
    return places.find((place) => Object.hasOwn(this.locked, place));
  }

  private entryOf(name: string): Locked | undefined {
    const place = this.placeOf(name);
    return place === undefined ? undefined : this.locked[place];
  }

  /** With a tarball's bytes, in case it was replaced and the lock file was not. */
  private contentsOf(entry: Locked): unknown {
    const tarball = entry.resolved?.startsWith("file:") ? resolve(this.root, entry.resolved.slice("file:".length)) : "";
    return [identityOf(entry), tarball ? this.digestsAt(tarball) : []];
  }

  private digestsAt(path = ""): string[] {
    const whole = resolve(this.root, path);
    // What lies outside the repository is not part of a change.
    return (existsSync(whole) && !isOutside(relative(this.top, whole)) ? filesAt(whole).sort() : []).map((file) =>
      digestOf(readFileSync(file, "latin1")),
    );
  }
}

function realpathIfAny(path: string): string | undefined {
  return existsSync(path) ? realpathSync(path) : undefined;
}
