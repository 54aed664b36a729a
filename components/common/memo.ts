/** The clusters of a fleet are mostly alike, so these do the same work only once. Nobody may change a shared result. */

/** For a pure function of JSON data. Outputs are not such data: any two would look the same. */
export function memoized<Args extends readonly unknown[], Result>(
  compute: (...args: Args) => Result,
): (...args: Args) => Result {
  const results = new Map<string, Result>();
  return (...args) => remembered(results, JSON.stringify(args), () => compute(...args));
}

/** For a pure function of one object that never changes. The result is kept for as long as the object lives. */
export function oncePer<Owner extends object, Result>(compute: (owner: Owner) => Result): (owner: Owner) => Result {
  const results = new WeakMap<Owner, Result>();
  return (owner) => remembered(results, owner, () => compute(owner));
}

function remembered<Key, Result>(
  results: Pick<Map<Key, Result>, "get" | "has"> & { set(key: Key, result: Result): unknown },
  key: Key,
  compute: () => Result,
): Result {
  if (!results.has(key)) results.set(key, compute());
  return results.get(key) as Result;
}
