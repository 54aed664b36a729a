/** Quantities that Kubernetes can read, but that are in the wrong unit or of no resource. */
import type { Path } from "./paths";
import { error, type Problem, type Problems } from "./problems";
import { parseQuantity, splitQuantity } from "./quantity";
import { nearest } from "./suggest";
import { commonWarning } from "./warnings";

type Amounts = Readonly<Record<string, string>>;

/** Why an amount cannot be what was meant, and what to write. */
type Slip = readonly [cause: string, fix: string];

const MEBIBYTE = 2 ** 20;
const CONTAINER_RESOURCES = ["cpu", "memory", "ephemeral-storage"];
const SIZE = /^(memory|storage|ephemeral-storage|hugepages-.+)$/;

/** True for a resource that is counted in bytes. */
export function isSize(resource: string): boolean {
  return SIZE.test(resource);
}

/** A size below 1Mi that has no unit, or a unit that makes it smaller. `64Ki` is small on purpose. */
function slipInSize(text: string): Slip | undefined {
  const [{ digits, suffix }, bytes] = [splitQuantity(text), parseQuantity(text)];
  if (bytes.eq(0) || bytes.gte(MEBIBYTE) || /^(k|[A-Z]i?)$/.test(suffix)) return undefined;
  const amount = `${text} is ${bytes.toFixed()} ${bytes.eq(1) ? "byte" : "bytes"}`;
  if (suffix === "m") return [`${amount}: m stands for a thousandth.`, `Write ${digits}Mi for mebibytes.`];
  return [`${amount}.`, `Give it a unit, such as ${digits}Mi or ${digits}Gi.`];
}

/** In a quota, `1M` of CPU is a usual way to set no limit. A unit of bytes never is. */
function slipInCores(text: string, units: RegExp): Slip | undefined {
  const { digits, suffix } = splitQuantity(text);
  if (!units.test(suffix) || parseQuantity(text).eq(0)) return undefined;
  return [
    `${text} is ${parseQuantity(text).toFixed()} cores.`,
    `Write ${digits}m for thousandths of a core, or ${digits} for cores.`,
  ];
}

function doubt(path: Path, slip: Slip | undefined): Problem[] {
  return slip ? [commonWarning("doubtful-unit", path, ...slip)] : [];
}

function refuse(path: Path, slip: Slip | undefined, effect: string): Problem[] {
  return slip ? [error("invalid-value", path, `${slip[0]} ${effect}`, slip[1])] : [];
}

/** For a quota or a claim. Each may still work: a queue can borrow, and many volumes are rounded up. */
export function checkUnit(path: Path, resource: string, text: string | undefined): Problem[] {
  if (text === undefined) return [];
  return doubt(path, isSize(resource) ? slipInSize(text) : resource === "cpu" ? slipInCores(text, /i$/) : undefined);
}

export function checkSizeLimit({ sizeLimit }: { readonly sizeLimit?: string }): Problem[] {
  const slip = sizeLimit === undefined ? undefined : slipInSize(sizeLimit);
  return refuse(["sizeLimit"], slip, "The pod would be evicted, or could write nothing there.");
}

function* checkAmount(part: "requests" | "limits", resource: string, text: string): Problems {
  const [path, amount] = [[part, resource], parseQuantity(text)];
  if (resource === "cpu") {
    yield* refuse(path, slipInCores(text, /^[A-Z]i?$/), "No node could run the container.");
  } else if (resource.includes("/")) {
    if (!amount.round().eq(amount))
      yield error("invalid-value", path, "Kubernetes hands this resource out only whole.", "Write a whole number.");
  } else if (!isSize(resource) || resource === "storage") {
    const guess = /gpu/i.test(resource)
      ? "nvidia.com/gpu"
      : (nearest(resource, CONTAINER_RESOURCES) ?? CONTAINER_RESOURCES.find((each) => each.includes(resource)));
    const choices = `Use ${CONTAINER_RESOURCES.join(", ")}, hugepages-SIZE, or a name with a domain such as nvidia.com/gpu.`;
    yield error("unknown-key", path, "A container has no such resource.", guess ? `Did you mean "${guess}"?` : choices);
  } else if (part === "requests") {
    // The pod still starts. It only has nothing set aside for it.
    yield* doubt(path, slipInSize(text));
  } else {
    const isTiny = resource === "memory" && amount.gt(0) && amount.lt(MEBIBYTE);
    const tiny: Slip = [`${text} is less than 1Mi.`, "Write it in Mi or Gi."];
    yield* refuse(path, slipInSize(text) ?? (isTiny ? tiny : undefined), "No container can run within that limit.");
  }
}

export function* checkResources(resources: { readonly requests?: Amounts; readonly limits?: Amounts }): Problems {
  for (const part of ["requests", "limits"] as const) {
    for (const [resource, text] of Object.entries(resources[part] ?? {})) yield* checkAmount(part, resource, text);
  }
}

const DIVISORS = {
  cpu: ["1m", "1"],
  size: ["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"],
};

/** The API server takes only a bare unit, which fits the resource. */
export function checkDivisor({
  resource,
  divisor = "1",
}: {
  readonly resource: string;
  readonly divisor?: string;
}): Problem[] {
  const [allowed, amount] = [resource.endsWith(".cpu") ? DIVISORS.cpu : DIVISORS.size, parseQuantity(divisor)];
  if (amount.eq(0) || allowed.some((each) => parseQuantity(each).eq(amount))) return [];
  return [
    error(
      "invalid-value",
      ["divisor"],
      `Kubernetes refuses this divisor for ${resource}.`,
      `Use one of: ${allowed.join(", ")}.`,
    ),
  ];
}
