/** YAML as Helm reads it, in values files and in what templates render. */
import { LineCounter, parseAllDocuments, visit } from "yaml";
import { BLANK, Fault, Respelt } from "../stack/marks";
import { readScalar } from "../stack/scalars";

const YES = /^(y|Y|yes|Yes|YES|on|On|ON)$/;
const NO = /^(n|N|no|No|NO|off|Off|OFF)$/;
const STRING_TAG = "tag:yaml.org,2002:str";

/** Helm's library is an older one than Pulumi's. It also takes `yes` and `off` for booleans, and leaves a date as text. */
function scalarOf(typed: string): unknown {
  if (YES.test(typed) || NO.test(typed)) return YES.test(typed);
  const value = readScalar(typed);
  if (value === BLANK) return null;
  if (value instanceof Fault) return typed;
  return value instanceof Respelt ? value.value : value;
}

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
            if (isTyped && typeof node.value === "string" && node.value !== "<<") node.value = scalarOf(node.value);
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
