import type { Stack } from "../model";

/** Remembers what `read` gives for as long as the stack lives, since a profile may give one chart to 1,000 clusters. */
export function readOnce<T>(read: (key: string) => T): (stack: Stack, key: string) => T {
  const byStack = new WeakMap<Stack, Map<string, T>>();
  return (stack, key) => {
    const known = byStack.get(stack) ?? new Map<string, T>();
    byStack.set(stack, known);
    if (!known.has(key)) known.set(key, read(key));
    return known.get(key) as T;
  };
}
