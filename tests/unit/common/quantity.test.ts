import assert from "node:assert/strict";
import { parseQuantity, quantity } from "../../../components/common";

describe("quantities", () => {
  it("have their exact value in each kind of unit", () => {
    const values = {
      "6500m": "6.5",
      "1Gi": "1073741824",
      "1G": "1000000000",
      "7Ei": "8070450532247928832",
      ".1": "0.1",
      "2e3": "2000",
      "1E": "1000000000000000000",
      "5E-2": "0.05",
    };
    for (const [text, value] of Object.entries(values)) assert.equal(parseQuantity(text).toFixed(), value, text);
  });

  it("take a whole number, and refuse what Kubernetes does", () => {
    assert.equal(quantity.parse(8), "8");
    for (const bad of ["36GB", "-1", "1 Gi", "", "1gi", 0.5])
      assert.equal(quantity.safeParse(bad).success, false, String(bad));
  });
});
