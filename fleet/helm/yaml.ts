/** YAML as Helm reads it, in values files and in what templates render. */
import { LineCounter, parseAllDocuments, visit } from "yaml";
import { Fault } from "../stack/marks";
import { readKubernetesScalar } from "../stack/scalars";

const STRING_TAG = "tag:yaml.org,2002:str";

/** Each document that is not empty, or the reason why there are none. The reason quotes nothing. */
export function readHelmYaml(text: string): unknown[] | Fault {
  const lineCounter = new LineCounter();
  const options = { schema: "failsafe", merge: true, uniqueKeys: false, logLevel: "error", lineCounter } as const;
  const documents = parseAllDocuments(text, options);
  const [broken] = documents.flatMap(({ errors }) => errors);
  if (broken) {
    const { line, col } = lineCounter.linePos(broken.pos[0]);
    return new Fault(`This is not valid YAML at its line ${line}, column ${col}.`, "Mend it there.");
  }
  try {
    return documents
      .map((document) => {
        visit(document, {
          Scalar(_, node) {
            const isTyped = node.tag ? node.tag !== STRING_TAG : node.type === "PLAIN";
            if (isTyped && typeof node.value === "string" && node.value !== "<<")
              node.value = readKubernetesScalar(node.value);
          },
        });
        // By way of JSON, as in Helm. That also refuses an alias within its own anchor.
        return JSON.parse(JSON.stringify(document.toJS()));
      })
      .filter((data) => data !== null);
  } catch {
    return new Fault(
      "This YAML has an alias or a merge key that cannot be resolved.",
      "Put each anchor above its aliases, and merge only maps.",
    );
  }
}
