import assert from "node:assert/strict";
import { z } from "zod";
import { error, formatPath, parse, withCheck } from "../../../components/common";

const checked = withCheck(z.object({ bad: z.boolean() }), ({ bad }) =>
  bad ? [error("invalid-value", ["bad"], "It is bad.", "Mend it.")] : [],
);
const [good, bad] = [{ bad: false }, { bad: true }];
const pathsOf = (schema, value) => parse(schema, value).problems.map(({ path }) => formatPath(path));

describe("a check that goes with a schema", () => {
  it("runs wherever that schema stands", () => {
    const schema = z.object({
      absent: checked.optional(),
      filled: checked.prefault(bad),
      list: z.array(checked),
      map: z.record(z.string(), z.union([z.string(), checked])),
      piped: z.preprocess((value) => value, checked),
    });
    const value = { list: [good, bad], map: { text: "fine", one: bad }, piped: bad };
    assert.deepEqual(pathsOf(schema, value), ["filled.bad", "list[1].bad", "map.one.bad", "piped.bad"]);
  });

  it("runs at each depth of a schema that holds itself", () => {
    const tree = z.object({
      get children() {
        return z.array(tree).optional();
      },
      own: checked,
    });
    const value = { own: good, children: [{ own: bad, children: [{ own: bad }] }] };
    assert.deepEqual(pathsOf(tree, value), ["children[0].children[0].own.bad", "children[0].own.bad"]);
  });
});
