import assert from "node:assert/strict";
import fc from "fast-check";
import { parseQuantity, quantity, sumQuantities } from "../../../components/common";

describe("quantities", () => {
  for (const [terms, sum] of [
    [["16", "6500m"], "22500m"],
    [["64Gi", "12Gi"], "76Gi"],
    [["1Gi", "512Mi"], "1536Mi"],
    [["1Gi", "1G"], "2073741824"],
    [["0.1", "0.2"], "300m"],
    [["500m", "500m"], "1"],
    [["0Gi"], "0"],
    [[], "0"],
  ]) {
    it(`${terms.join(" + ")} = ${sum}`, () => assert.equal(sumQuantities(terms), sum));
  }

  it("sum exactly, to a quantity, in any mix of units", () => {
    const unit = fc.constantFrom("", "n", "u", "m", "k", "M", "G", "E", "Ki", "Mi", "Gi", "Ei", "e3", "E-2");
    const term = fc.tuple(fc.nat(99999), fc.constantFrom("", ".5", ".001"), unit).map((parts) => parts.join(""));
    fc.assert(
      fc.property(fc.array(term, { minLength: 1 }), (terms) => {
        const exact = terms.map(parseQuantity).reduce((a, b) => a.plus(b));
        assert.equal(parseQuantity(quantity.parse(sumQuantities(terms))).toFixed(), exact.toFixed());
      }),
      { seed: 1 },
    );
  });

  it("take a whole number, and refuse what Kubernetes does", () => {
    assert.equal(quantity.parse(8), "8");
    for (const bad of ["36GB", "-1", "1 Gi", "", "1gi", 0.5])
      assert.equal(quantity.safeParse(bad).success, false, String(bad));
  });
});
