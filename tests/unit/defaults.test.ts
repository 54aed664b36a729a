import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { devicePluginArgs } from "../../components/device-plugin/args";
import { kiloMeshArgs } from "../../components/kilo/args";
import { hubArgs, spokeArgs } from "../../components/kueue/args";
import { nodeAgentStackSchema } from "../../components/node-agent/args";
import { argsSchema } from "../../components/nova-scheduler/args";
import { ROOT } from "../support/offline";

/** The descriptions that speak of a default although the schema states one. */
function repeats(json) {
  if (typeof json !== "object" || json === null) return [];
  const { description, default: value } = json;
  const stated =
    typeof description === "string" && value !== undefined && !["{}", "[]"].includes(JSON.stringify(value));
  const repeated = stated && /by default|default is|default:/i.test(description.replace("drop by default", ""));
  return [...(repeated ? [description] : []), ...Object.values(json).flatMap(repeats)];
}

/** The texts in quotes that spell a default out, where a template should take it from the builder's constant. */
function spelledOut(source) {
  const texts = source.match(/"(?:[^"\\\n]|\\.)*"/g) ?? [];
  return texts.filter((text) => /by default,? (`[^`]*`[,.]|\d)|(`|\d) by default/i.test(text));
}

describe("a default is stated once", () => {
  it("so no description repeats its schema's", () => {
    const schemas = [devicePluginArgs, kiloMeshArgs, hubArgs, spokeArgs, nodeAgentStackSchema, argsSchema];
    const ofLibrary = schemas.map((schema) => z.toJSONSchema(schema, { io: "input" }));
    const ofStack = JSON.parse(readFileSync(join(ROOT, "flotilla.schema.json"), "utf8"));
    assert.deepEqual(repeats([ofLibrary, ofStack]), []);
  });

  it("so no description in a component spells out a builder's", () => {
    const folder = join(ROOT, "components");
    const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".ts"));
    const found = files.flatMap((name) => spelledOut(readFileSync(join(folder, name), "utf8")));
    assert.deepEqual(found, []);
  });

  it("and both searches find such a description", () => {
    const schema = z.object({ ports: z.array(z.int().default(80).describe("By default 80.")) });
    assert.deepEqual(repeats(z.toJSONSchema(schema)), ["By default 80."]);
    assert.deepEqual(spelledOut('port.optional().describe("80 by default.")'), ['"80 by default."']);
  });
});
