/** A CSV file with a row for each cluster, as a layer beneath all stack files. */
import { CsvError, parse } from "csv-parse/sync";
import { error, type Path, type PlainObject, type Problem, repeats, unlessEmpty } from "../../components/common";
import { checkConflicts } from "./conflicts";
import { Fault } from "./marks";
import { displayPath, fatal, readText, type Where } from "./text";

/** A spreadsheet takes the one that is usual in its language. */
const DELIMITER = /[,;\t]/;

interface Row {
  readonly cells: readonly string[];
  /** `file:line`. */
  readonly place: string;
}

export interface Inventory {
  readonly layers: readonly { readonly data: PlainObject; placeOf(path: Path): string | undefined }[];
  /** Each cluster's row as `file:line`, by its name. */
  readonly rows: ReadonlyMap<string, string>;
  readonly problems: readonly Problem[];
}

function rowsIn(file: string, text: string): Row[] {
  const name = displayPath(file);
  const [delimiter = ","] = DELIMITER.exec(text.trimStart().split("\n")[0] ?? "") ?? [];
  const rows: Row[] = [];
  const keep = (cells: string[], { lines }: { lines: number }): null => {
    // The count has got to the row's last line, and a quoted cell may span several.
    rows.push({
      cells: cells.map((cell) => cell.trim()),
      place: `${name}:${lines - cells.join().split("\n").length + 1}`,
    });
    return null;
  };
  try {
    parse(text, { delimiter, ltrim: true, relax_quotes: true, relax_column_count: true, on_record: keep });
  } catch (cause) {
    if (!(cause instanceof CsvError)) throw cause;
    const fault = new Fault(
      "This is not valid CSV: a cell's quotes do not close.",
      "Export the file again, or double each quote within a cell.",
    );
    throw fatal([`${name}:${Number(rows.at(-1)?.place.split(":").at(-1) ?? 0) + 1}`, fault]);
  }
  return rows.filter(({ cells }) => cells.some(Boolean));
}

function columnsOf(file: string, header: Row | undefined): string[] {
  const columns = (header?.cells ?? []).map((cell) => cell.toLowerCase());
  const place = header?.place ?? displayPath(file);
  // An empty export would otherwise drop every cluster.
  if (!columns.includes("name"))
    throw fatal([
      place,
      new Fault(
        "An inventory's first row must have a column called name.",
        "Start the file with its headings, such as: name,profiles,region",
        "missing-key",
      ),
    ]);
  const [[twice] = []] = repeats(columns.filter(Boolean), String);
  if (twice) throw fatal([place, new Fault(`Two columns are called ${twice}.`, "Rename one.", "duplicate")]);
  return columns;
}

function checkRow(columns: readonly string[], { cells, place }: Row): Problem[] {
  const refuse = (...parts: Parameters<typeof error>): Problem[] => [{ ...error(...parts), place }];
  const stray = cells.findIndex((cell, index) => cell !== "" && !columns[index]);
  if (stray >= 0)
    return refuse(
      "invalid-value",
      [],
      `Cell ${stray + 1} of this row is under no heading.`,
      "Name its column. If a cell holds the separator, put it in quotes.",
    );
  if (cells[columns.indexOf("name")]) return [];
  return refuse("missing-key", [], "This row has no name.", "Name its cluster, or delete the row.");
}

/** An empty cell sets nothing, so that a profile's `vars` can give a default. */
function entryOf(columns: readonly string[], { cells }: Row): [name: string, cluster: PlainObject] {
  const filled = columns.flatMap((column, index) => (cells[index] ? [[column, cells[index]] as const] : []));
  const { name = "", profiles = "", ...vars } = Object.fromEntries(filled);
  const names = unlessEmpty(profiles.split(/\s+/).filter(Boolean));
  return [name, { ...(names && { profiles: names }), vars }];
}

export function readInventory(files: readonly (readonly [file: string, namedBy: Where])[]): Inventory {
  const [rows, problems] = [new Map<string, string>(), [] as Problem[]];
  const entries: [string, PlainObject][] = [];
  for (const [file, namedBy] of files) {
    const text = readText(file);
    if (text instanceof Fault) throw fatal([namedBy, text]);
    problems.push(...checkConflicts(file, text));
    const [header, ...body] = rowsIn(file, text);
    const columns = columnsOf(file, header);
    for (const row of body) {
      const [entry, faults] = [entryOf(columns, row), checkRow(columns, row)];
      const [name] = entry;
      if (faults.length > 0) problems.push(...faults);
      else if (rows.has(name))
        problems.push({
          ...error("duplicate", [], `${name} has a row at ${rows.get(name)} too.`, "Remove one."),
          place: row.place,
        });
      else {
        rows.set(name, row.place);
        entries.push(entry);
      }
    }
  }
  const placeOf = ([top, name]: Path): string | undefined =>
    top === "clusters" ? rows.get(String(name))?.concat(":1") : undefined;
  return {
    layers: files.length > 0 ? [{ data: { clusters: Object.fromEntries(entries) }, placeOf }] : [],
    rows,
    problems,
  };
}
