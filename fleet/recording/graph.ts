import { groupBy } from "../../components/common";
import type { RecordedResource } from "./recording";

/** Which resource Pulumi starts only once which others are ready. All go by their logical names. */
export class Graph {
  /** The edges beyond the recorded ones. */
  readonly added = new Map<string, string[]>();
  private readonly byName: ReadonlyMap<string, RecordedResource>;
  private readonly children: ReadonlyMap<string, readonly RecordedResource[]>;

  constructor(resources: readonly RecordedResource[]) {
    this.byName = new Map(resources.map((resource) => [resource.name, resource]));
    this.children = groupBy(resources, ({ parent }) => parent ?? "");
  }

  resource(name: string): RecordedResource | undefined {
    return this.byName.get(name);
  }

  add(later: string, earlier: string): void {
    const known = this.added.get(later) ?? [];
    if (!known.includes(earlier)) this.added.set(later, [...known, earlier]);
  }

  /** All that `name` waits for, directly or not, by way of the resources that `isFollowed` accepts. */
  allBefore(name: string, isFollowed: (name: string) => boolean): Set<string> {
    const found = new Set(this.before(name));
    for (const each of found) if (isFollowed(each)) for (const earlier of this.before(each)) found.add(earlier);
    return found;
  }

  /** Each ring lists resources of which each waits for the next, and the last for the first. */
  rings(): string[][] {
    const [rings, trail, done] = [[] as string[][], [] as string[], new Set<string>()];
    const visit = (name: string): void => {
      if (done.has(name)) return;
      if (trail.includes(name)) return void rings.push(trail.slice(trail.indexOf(name)));
      trail.push(name);
      this.before(name).forEach(visit);
      trail.pop();
      done.add(name);
    };
    for (const name of this.added.keys()) visit(name);
    return rings;
  }

  /** A resource waits for all that its parent waits for. To depend on a component is to depend on all within it. */
  private before(name: string): string[] {
    const { parent, options } = this.byName.get(name) ?? {};
    const named = [...(options?.dependsOn ?? []), ...(this.added.get(name) ?? [])];
    return [...named.flatMap((each) => this.within(each)), ...(parent === undefined ? [] : [parent])];
  }

  private within(name: string): string[] {
    return [name, ...(this.children.get(name) ?? []).flatMap((child) => this.within(child.name))];
  }
}
