// Pulumi's SDK loads a TypeScript compiler and a part of npm at its start, which is a third of a small command's time.
// It needs them only to serialize a function, so here they are loaded on first use. An SDK that asks for them in
// another way is only slower.
const Module = require("node:module");
const { join } = require("node:path");

const SERIALIZER = join("@pulumi", "pulumi", "runtime", "closure");
const HEAVY = ["../../typescript-shim", "@npmcli/arborist"];

const usual = Module.prototype.require;

Module.prototype.require = function (request) {
  if (!(HEAVY.includes(request) && this.path.endsWith(SERIALIZER))) return usual.call(this, request);
  // With `__esModule`, the SDK's import helper keeps this object, and does not copy every key.
  return new Proxy({}, { get: (_, key) => key === "__esModule" || usual.call(this, request)[key] });
};
