// The floor for a preview: it registers the resources of an exported state, and reads, checks and asks nothing.
const pulumi = require("@pulumi/pulumi");
const { resources } = require("./state.json").deployment;

/** An exported state holds a secret as its signature and its JSON text. */
function revive(value) {
  if (Array.isArray(value)) return value.map(revive);
  if (value === null || typeof value !== "object") return value;
  if (pulumi.runtime.specialSigKey in value) return pulumi.secret(revive(JSON.parse(value.plaintext)));
  const entries = Object.entries(value).filter(([key]) => !key.startsWith("__"));
  return Object.fromEntries(entries.map(([key, item]) => [key, revive(item)]));
}

const PROVIDER = "pulumi:providers:";
const made = new Map();

for (const { urn, type, custom, inputs = {}, outputs, parent, provider, dependencies = [], ...state } of resources) {
  const name = urn.split("::").at(-1);
  if (type === "pulumi:pulumi:Stack") module.exports = revive(outputs);
  else if (type === "pulumi:pulumi:StackReference") new pulumi.StackReference(name, inputs);
  // The engine makes default providers by itself.
  else if (!(type.startsWith(PROVIDER) && name.startsWith("default"))) {
    const { version, ...args } = revive(inputs);
    const opts = {
      parent: made.get(parent),
      provider: made.get(provider?.replace(/::[^:]*$/, "")),
      dependsOn: dependencies.flatMap((other) => made.get(other) ?? []),
      version: version ?? resources.find((other) => provider?.startsWith(`${other.urn}::`))?.inputs.version,
      retainOnDelete: state.retainOnDelete,
      additionalSecretOutputs: state.additionalSecretOutputs,
    };
    if (type.startsWith(PROVIDER))
      made.set(urn, new pulumi.ProviderResource(type.slice(PROVIDER.length), name, args, opts));
    else made.set(urn, new (custom ? pulumi.CustomResource : pulumi.ComponentResource)(type, name, args, opts));
  }
}
