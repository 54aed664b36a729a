/** A chart in a folder of the project. */
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseDocument } from "yaml";
import { checksum } from "../../components/common";
import { Fault } from "../stack/marks";
import { displayPath, readText } from "../stack/text";

export interface ChartFolder {
  readonly version: string;
  /** Changes with the name or the contents of any file, and not with the folder's place. */
  readonly files: string;
}

/** What differs between checkouts, and no chart reads. Helm skips hidden files among the templates. */
const NO_PART = /(^|\/)(\.git|\.DS_Store|templates\/\.[^/]*)$/;
const WHERE = "The path starts at the project's folder, and must lead to an unpacked chart.";

/** Follows links, as Helm does. */
function filesIn(folder: string, below = ""): string[] {
  return readdirSync(join(folder, below))
    .map((name) => `${below}${name}`)
    .filter((path) => !NO_PART.test(path))
    .sort()
    .flatMap((path) => {
      const stats = statSync(join(folder, path));
      return stats.isDirectory() ? filesIn(folder, `${path}/`) : stats.isFile() ? [path] : [];
    });
}

function checksumOf(folder: string): string | Fault {
  const hashOf = (path: string): string =>
    createHash("sha256")
      .update(readFileSync(join(folder, path)))
      .digest("hex");
  try {
    return checksum(filesIn(folder).map((path) => [path, hashOf(path)]));
  } catch (cause) {
    const { path = folder, code } = cause as NodeJS.ErrnoException;
    return new Fault(`${displayPath(path)} cannot be read (${code}).`, "Mend it, or take it out of the chart.");
  }
}

export function readChartFolder(folder: string): ChartFolder | Fault {
  const file = join(folder, "Chart.yaml");
  if (!existsSync(file)) return new Fault(`${displayPath(file)} does not exist.`, WHERE);
  const text = readText(file, WHERE);
  if (text instanceof Fault) return text;
  const document = parseDocument(text, { schema: "failsafe", uniqueKeys: false });
  const version = document.errors.length > 0 ? undefined : document.get("version");
  if (typeof version !== "string" || version === "")
    return new Fault(`${displayPath(file)} is not valid YAML, or has no version.`, "helm lint says what is wrong.");
  const files = checksumOf(folder);
  return files instanceof Fault ? files : { version, files };
}
