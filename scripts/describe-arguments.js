// Copies each argument's description from its zod schema into the compiled .d.ts, where an editor shows it on hover.
const { readdirSync, readFileSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const ts = require("typescript");
const { z } = require("zod");

/** The JSON Schemas of the key `name`, in any map that `json` is or holds as a branch, list item or entry. */
function schemasOf(json, name) {
  const inner = [...(json.anyOf ?? []), ...(json.oneOf ?? []), json.items, json.additionalProperties].filter(Boolean);
  return [json.properties?.[name] ?? [], ...inner.map((each) => schemasOf(each, name))].flat();
}

function commentOf({ description, default: value }) {
  const text = JSON.stringify(value);
  const tag = [undefined, "{}", "[]"].includes(text) ? "" : ` @default ${text}`;
  return `/** ${`${description}${tag}`.replaceAll("*/", "*\\/")} */ `;
}

/** Walks a declared type and its schemas side by side. Returns each comment with its position, in the file's order. */
function commentsIn(node, schemas) {
  const isKey = ts.isPropertySignature(node);
  const own = isKey ? schemas.flatMap((json) => schemasOf(json, node.name.text)) : schemas;
  const described = isKey && own.find(({ description }) => description);
  const comments = described ? [[node.getStart(), commentOf(described)]] : [];
  ts.forEachChild(node, (child) => void comments.push(...commentsIn(child, own)));
  return comments;
}

function describeFile(file) {
  const text = readFileSync(file, "utf8");
  if (!text.includes("ZodObject")) return;
  const exported = require(file.replace(/\.d\.ts$/, ".js"));
  const comments = ts
    .createSourceFile(file, text, ts.ScriptTarget.Latest, true)
    .statements.flatMap((statement) => statement.declarationList?.declarations ?? [])
    .filter(({ name }) => exported[name.text] instanceof z.ZodType)
    .flatMap((node) => commentsIn(node, [z.toJSONSchema(exported[node.name.text], { io: "input" })]));
  const parts = comments.map(([at, comment], index) => text.slice(comments[index - 1]?.[0], at) + comment);
  writeFileSync(file, parts.join("") + text.slice(comments.at(-1)?.[0]));
}

exports.describeArguments = (folder) => {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".d.ts"));
  for (const name of names) describeFile(join(folder, name));
};
