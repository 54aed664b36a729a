/** What a kubelet makes of a pod's spec before it starts a container: variables and the files of volumes. */
import assert from "node:assert/strict";
import { chmodSync, chownSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** `$(NAME)` becomes the variable's value if there is one, and `$$` a dollar sign. */
export function expand(text, env) {
  return text.replace(/\$\$|\$\(([^)]*)\)/g, (whole, name) => (whole === "$$" ? "$" : (env[name] ?? whole)));
}

/** The keys of a ConfigMap or Secret as bytes. A missing object is an error unless it is optional. */
async function dataOf(lookup, kind, { name, secretName = name, optional }) {
  const object = await lookup(kind, secretName);
  assert(object || optional, `${kind} ${secretName} does not exist`);
  const decode = (map, encoding) => Object.entries(map ?? {}).map(([key, text]) => [key, Buffer.from(text, encoding)]);
  const [text, encoded] = kind === "Secret" ? [object?.stringData, object?.data] : [object?.data, object?.binaryData];
  return Object.fromEntries([...decode(encoded, "base64"), ...decode(text, "utf8")]);
}

function field(fields, { fieldPath }) {
  assert(fieldPath in fields, `The pod reads ${fieldPath}: give it in "fields"`);
  return fields[fieldPath];
}

async function variableFrom({ fieldRef, secretKeyRef, configMapKeyRef }, { lookup, fields }) {
  if (fieldRef) return field(fields, fieldRef);
  const [kind, reference] = secretKeyRef ? ["Secret", secretKeyRef] : ["ConfigMap", configMapKeyRef];
  assert(reference, "Only fieldRef, secretKeyRef and configMapKeyRef are supported");
  const value = (await dataOf(lookup, kind, reference))[reference.key];
  assert(value || reference.optional, `${kind} ${reference.name} has no key ${reference.key}`);
  return value?.toString();
}

export async function environmentOf(container, sources) {
  const env = {};
  for (const { prefix = "", secretRef, configMapRef } of container.envFrom ?? []) {
    const data = await dataOf(sources.lookup, secretRef ? "Secret" : "ConfigMap", secretRef ?? configMapRef);
    for (const [key, value] of Object.entries(data)) env[prefix + key] = value.toString();
  }
  for (const { name, value = "", valueFrom } of container.env ?? []) {
    const resolved = valueFrom ? await variableFrom(valueFrom, sources) : expand(value, env);
    if (resolved !== undefined) env[name] = resolved;
  }
  return env;
}

async function filesOf({ configMap, secret, downwardAPI }, { lookup, fields }) {
  if (downwardAPI) return downwardAPI.items.map((item) => ({ ...item, content: field(fields, item.fieldRef) }));
  // A service account's token is the one other source. A test that needs it gives the container a file.
  const source = secret ?? configMap;
  if (!source) return [];
  const data = await dataOf(lookup, secret ? "Secret" : "ConfigMap", source);
  const items = source.items ?? Object.keys(data).map((key) => ({ key, path: key }));
  return items.flatMap((item) => {
    assert(item.key in data || source.optional, `${source.name ?? source.secretName} has no key ${item.key}`);
    return item.key in data ? [{ ...item, content: data[item.key] }] : [];
  });
}

/** The source of a volume that the kubelet fills and mounts read-only; nothing for other volumes. */
export function projectionOf(volume) {
  return volume.projected ?? volume.configMap ?? volume.secret ?? volume.downwardAPI;
}

export async function project(volume, folder, sources, fsGroup) {
  const { defaultMode = 0o644, sources: parts = [volume] } = projectionOf(volume);
  mkdirSync(folder, { recursive: true });
  for (const part of parts) {
    for (const { path, mode = defaultMode, content } of await filesOf(part, sources)) {
      const file = join(folder, path);
      mkdirSync(dirname(file), { recursive: true });
      // A program that reads a file while it is renewed must never see half of it.
      writeFileSync(`${file}.new`, content);
      renameSync(`${file}.new`, file);
      chownSync(file, 0, fsGroup ?? 0);
      chmodSync(file, fsGroup === undefined ? mode : mode | 0o440);
    }
  }
}
