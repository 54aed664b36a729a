/** Lines up the inputs in a real stack's state with a recording's. */
import { isPlainObject, mapValues } from "../../components/common";

/** A secret's placeholder, plain or in base64, or the host that stands for a cluster's address. */
const PLACEHOLDER = /placeholder~[\w~.-]+|cGxhY2Vob2xkZXJ\+[\w+/=]+|[\w.-]+\.placeholder\.invalid/;
const CHECKSUM_OF_SECRET = /^checksum\.flotilla\/.*-(account|secret)$/;

/** By logical name, from the output of `pulumi stack export --show-secrets`. */
export function inputsIn(exported: string) {
  const revealed = (_key, value) => (value?.plaintext ? JSON.parse(value.plaintext, revealed) : value);
  const { resources } = JSON.parse(exported, revealed).deployment;
  return new Map(resources.map(({ urn, inputs }) => [urn.split("::").at(-1), inputs]));
}

/** Undoes what the providers do to inputs: they add keys of their own, encode `stringData` and drop empty `data`. */
function asGiven({ __internal, __defaults, data, ...real }, recorded) {
  // The provider takes a kind whose CRD is new to it for a namespaced one, and corrects that as it creates and compares.
  if (real.metadata?.namespace === "default" && recorded.metadata.namespace === undefined) {
    const { namespace: _, ...metadata } = real.metadata;
    real.metadata = metadata;
  }
  if (recorded.stringData)
    return { ...real, stringData: mapValues(data, (text) => Buffer.from(text, "base64").toString()) };
  return data || recorded.data ? { ...real, data: data ?? {} } : real;
}

function withPlaceholders(real, recorded, key = "") {
  if (Array.isArray(real)) return real.map((each, index) => withPlaceholders(each, recorded?.[index]));
  if (isPlainObject(real)) return mapValues(real, (each, name) => withPlaceholders(each, recorded?.[name], name));
  if (typeof real !== "string" || typeof recorded !== "string") return real;
  if (CHECKSUM_OF_SECRET.test(key)) return recorded;
  if (!PLACEHOLDER.test(recorded)) return real;
  // In nova.conf, the tildes of a placeholder put quotes around its value.
  const literals = recorded
    .split(PLACEHOLDER)
    .map((part) => part.replace(/\W/g, (sign) => (sign === '"' ? '"?' : `\\${sign}`)));
  return new RegExp(`^${literals.join(".+")}$`).test(real) ? recorded : real;
}

/** The real inputs, with the recorded text wherever the two differ only by a placeholder or by a checksum of one. */
export function asRecorded(real, recorded) {
  return withPlaceholders(asGiven(real, recorded), recorded);
}
