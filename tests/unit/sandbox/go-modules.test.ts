import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../support/offline";

const GO = join(ROOT, "sandbox/go");

// Nearly every package imports one of these. A second version of one would have all of those compiled twice.
const SHARED = ["sys", "net", "text"]
  .map((name) => `golang.org/x/${name}`)
  .concat("google.golang.org/protobuf", "google.golang.org/grpc");

describe("the sandbox's Go modules", () => {
  for (const library of SHARED) {
    it(`have one version of ${library}`, () => {
      const versions = readdirSync(GO).flatMap((module) => {
        const lines = readFileSync(join(GO, module, "go.mod"), "utf8").split("\n");
        return lines
          .map((line) => line.trim().split(" "))
          .flatMap(([path, version]) => (path === library ? version : []));
      });
      assert.ok(versions.length >= 4);
      assert.equal(new Set(versions).size, 1, versions.join());
    });
  }
});
