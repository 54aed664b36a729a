/** A JSON patch, as in RFC 6902. The library applies it, and this says why an operation fails. */
import { applyPatch, type Operation as LibraryOperation, Pointer } from "rfc6902";
import { isPlainObject, type PlainObject, valueAt, withoutNulls } from "../data";
import { nearest } from "../suggest";
import { holdsToken, isToken, ONLY_AT_RUN, REPLACE_WHOLE, type Tokens } from "./deferred";
import { PatchFailure } from "./failure";
import type { Operation } from "./schema";

export function stepsOf(pointer: string): string[] {
  return Pointer.fromJSON(pointer).tokens.slice(1);
}

function pointerTo(steps: readonly string[]): string {
  return new Pointer(["", ...steps]).toString();
}

/** Unlike `valueAt`, it takes nothing but an index for a step into a list. */
function at(object: unknown, steps: readonly string[]): unknown {
  const into = (value: unknown, step: string): unknown =>
    Array.isArray(value) && step === "length" ? undefined : valueAt(value, [step]);
  return steps.reduce(into, object);
}

function fixFor(parent: unknown, rest: readonly string[], creates: boolean): string {
  if (Array.isArray(parent))
    return `That list has the length ${parent.length}. Count from 0, or add at the end with -.`;
  if (!isPlainObject(parent)) return "Shorten the path: it leads into a value that has no parts.";
  if (rest.length > 1 && rest[0]?.includes(".")) return "Within a key, write ~1 for /.";
  const guess = nearest(rest[0] ?? "", Object.keys(parent));
  if (guess) return `Did you mean "${guess}"?`;
  return creates ? "Add that first, or use merge, which creates it." : "See the object with: flotilla render";
}

/** Throws unless the pointer leads to a value, or with `creates` to a place for one. */
function follow(object: unknown, steps: readonly string[], creates: boolean, path: [number, string]): void {
  for (const [depth, step] of steps.entries()) {
    const parent = at(object, steps.slice(0, depth));
    if (isToken(parent))
      throw new PatchFailure("conflict", path, `${pointerTo(steps.slice(0, depth))} ${ONLY_AT_RUN}`, REPLACE_WHOLE);
    const hasRoom = isPlainObject(parent) || (Array.isArray(parent) && ["-", `${parent.length}`].includes(step));
    if (at(parent, [step]) !== undefined || (creates && hasRoom && depth === steps.length - 1)) continue;
    const fix = fixFor(parent, steps.slice(depth), creates);
    throw new PatchFailure("unknown-name", path, `it has no ${pointerTo(steps.slice(0, depth + 1))}`, fix);
  }
}

/** A container's arguments may be computed during the run. One more can still be added at their end. */
function withAppend(object: unknown, operation: Operation, tokens: Tokens): Operation {
  const { op, path, value } = operation;
  const list = /\/(args|command)\/-$/.test(path) && path.slice(0, -2);
  const token = op === "add" && list && at(object, stepsOf(list));
  return list && isToken(token) ? { op: "replace", path: list, value: tokens.append(token, value) } : operation;
}

function applyOperation(holder: { object: unknown }, operation: Operation, index: number): void {
  const { op, path, from = path } = operation;
  const carries = op === "move" || op === "copy";
  if (carries) follow(holder.object, stepsOf(from), false, [index, "from"]);
  follow(holder.object, stepsOf(path), carries || op === "add", [index, "path"]);
  const read = carries ? from : path;
  // A copy could also put a secret where others can read it.
  if ((op === "test" || op === "copy") && holdsToken(at(holder.object, stepsOf(read))))
    throw new PatchFailure("conflict", [index], `a value at ${read || "/"} ${ONLY_AT_RUN}`, `Do not ${op} it.`);
  // The holder lets the library replace the object itself.
  const inHolder = { ...operation, path: `/object${path}`, from: `/object${from}` };
  if (!applyPatch(holder, [inHolder as LibraryOperation])[0]) return;
  throw op === "test"
    ? new PatchFailure("conflict", [index], `it has another value at ${path}`, "See the object with: flotilla render")
    : new PatchFailure("invalid-value", [index], `${from} cannot be moved into itself`, "Change from or path.");
}

export function applyJson(object: PlainObject, operations: readonly Operation[], tokens: Tokens): unknown {
  const holder = { object: structuredClone(object) };
  for (const [index, operation] of operations.entries())
    applyOperation(holder, withAppend(holder.object, operation, tokens), index);
  return withoutNulls(holder.object);
}
