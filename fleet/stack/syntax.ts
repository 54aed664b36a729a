import { Composer, type CST, type ErrorCode, Lexer, type LineCounter, type ParsedNode, Parser } from "yaml";
import { REMOVE_DIRECTIVE } from "./directives";
import { LIMITS } from "./limits";
import { Fault } from "./marks";
import { fatal } from "./text";

type Wording = readonly [cause: string, fix: string];

const TAB: Wording = ["a tab indents this line", "Indent with spaces."];
const QUOTE = "Put the value in quotes.";
const ALIGN = "Line it up with the keys beside it, and put a space after each key's colon.";
const UNEXPECTED: Wording = ["something unexpected stands here", `${ALIGN} ${QUOTE}`];

export const NO_BREAK_SPACE = "\u00a0";

/** The library's own messages can quote the source, which may hold a secret. */
const SYNTAX_FAULTS: Partial<Record<ErrorCode, Wording>> = {
  BAD_DQ_ESCAPE: ["a backslash in double quotes starts an escape, and this one is unknown", "Use single quotes."],
  BAD_INDENT: ["the indentation is wrong, or a bracket is not closed", ALIGN],
  BAD_SCALAR_START: ["an unquoted value cannot start with this character", QUOTE],
  BLOCK_AS_IMPLICIT_KEY: [
    "a value holds a colon and a space, or the next line is indented too far",
    "Put the value in quotes, or line the next key up with this one.",
  ],
  MISSING_CHAR: ["a quote, bracket, comma, colon or space is missing", "Add it here, or on the line before."],
  MULTILINE_IMPLICIT_KEY: ["a key has no colon and space after it", ALIGN],
  TAB_AS_INDENT: TAB,
};

/** For a file that kubectl would read, and Pulumi does not. */
export function syntaxFault(code: ErrorCode): Fault {
  const twice: Wording = [
    "this key is in its map twice",
    "Remove one. If a second object starts here, put --- above it.",
  ];
  const [cause, fix] = code === "DUPLICATE_KEY" ? twice : (SYNTAX_FAULTS[code] ?? UNEXPECTED);
  return new Fault(`This is not valid YAML: ${cause}.`, fix);
}

export const TOO_DEEP = new Fault(
  `Maps and lists are nested deeper than the limit of ${LIMITS.depth} levels.`,
  "No setting lies that deep: look for a stray bracket or alias.",
  "too-large",
);

/** Pulumi refuses these, although the library here does not. */
const CONTROL_CHARACTER = /[^\P{Cc}\t\n]/u;

/** Says why Pulumi refuses a piece of YAML that the library here takes. `previous` is the last piece that is not spaces. */
function pulumiFault(lexeme: string, previous: string, inFlow: boolean): Wording | undefined {
  if (!inFlow && /^ *\t[ \t]*$/.test(lexeme) && (previous === "-" || previous.endsWith("\n"))) return TAB;
  if (lexeme.startsWith('"') && /\\(\/|u[dD][89a-fA-F])/.test(lexeme.replaceAll("\\\\", ""))) {
    return ["Pulumi does not know an escape in this text", "Write the character itself."];
  }
  return undefined;
}

/** Text from a web page or a chat brings faults that the parser's own code would not name. */
function pasteFault(line: string): Wording | undefined {
  if (line.startsWith("```")) return ["this is a Markdown code fence", "Remove it, and the one at the end."];
  if (line.startsWith("%")) return ["a directive stands inside the document", REMOVE_DIRECTIVE];
  return line.includes(NO_BREAK_SPACE) ? ["this line holds a no-break space", "Type a plain space there."] : undefined;
}

/** The one document of a file, with every scalar as text. Throws at the first fault: the rest tend to follow from it. */
export function parseSyntax(
  text: string,
  lines: LineCounter,
  placeAt: (offset: number) => string,
): { node: ParsedNode | null; directives: CST.Directive[] } {
  const invalid = (offset: number, cause: string, fix: string): Error =>
    fatal([placeAt(offset), new Fault(`This is not valid YAML: ${cause}.`, fix)]);
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  const directives: CST.Directive[] = [];

  // Driven by hand, so that a file past the limit is refused before it is read whole.
  function* tokens(): Generator<CST.Token> {
    let previous = "\n";
    for (const lexeme of new Lexer().lex(text)) {
      const inFlow = parser.stack.some(({ type }) => type === "flow-collection");
      const fault = pulumiFault(lexeme, previous, inFlow);
      if (fault) throw invalid(parser.offset, ...fault);
      if (inFlow && /^[,}\]]$/.test(lexeme) && text[parser.offset - 1] === ":") {
        throw invalid(parser.offset, "Pulumi reads the colon before this as part of the key", "Give the key a value.");
      }
      for (const token of parser.next(lexeme)) {
        if (token.type === "directive") directives.push(token);
        yield token;
      }
      // Besides the collections, the stack holds the document and a scalar.
      if (parser.stack.length > LIMITS.depth + 2) throw fatal([placeAt(parser.offset), TOO_DEEP]);
      if (!/^ +$/.test(lexeme)) previous = lexeme;
    }
    yield* parser.end();
  }

  // The library's check of unique keys is quadratic.
  const documents = [...new Composer({ schema: "failsafe", uniqueKeys: false }).compose(tokens(), true, text.length)];
  const control = text.search(CONTROL_CHARACTER);
  if (control >= 0) throw invalid(control, "it holds a control character", "Remove it, and save the file as UTF-8.");
  const [broken] = documents.flatMap(({ errors }) => errors);
  const [directive] = directives;
  if (broken && directive && (broken.code === "BAD_DIRECTIVE" || !/^---/m.test(text))) {
    throw invalid(directive.offset, "a directive is malformed, or has no --- line after it", REMOVE_DIRECTIVE);
  }
  if (broken) {
    const [offset] = broken.pos;
    const line = text.split("\n")[lines.linePos(offset).line - 1] ?? "";
    throw invalid(offset, ...(pasteFault(line) ?? SYNTAX_FAULTS[broken.code] ?? UNEXPECTED));
  }
  const extra = documents.slice(1).find(({ contents }) => contents && contents.range[0] < contents.range[1]);
  if (extra) {
    const fault = new Fault("A second document starts here, and Pulumi reads only the first.", "Remove the --- line.");
    throw fatal([placeAt(extra.range[0]), fault]);
  }
  return { node: documents[0]?.contents ?? null, directives };
}
