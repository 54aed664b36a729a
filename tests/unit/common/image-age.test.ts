import assert from "node:assert/strict";
import { checkImageAge, isBefore, isOlderThan } from "../../../components/common";
import { imagesOf } from "../../../fleet/recording/recording";
import { assertRefused, planOf } from "../../support/offline";

const [DIGEST, OTHER] = ["a", "b"].map((digit) => `sha256:${digit.repeat(64)}`);
const kilo = (override) => ({ overrides: { kilo: override } });

describe("an image's version", () => {
  it("is read from the usual forms of a tag, and compared as numbers", () => {
    for (const tag of ["0.6.0", "v0.9.9", "0.9", "0.2.0-alpine", "arm64-0.6.0"])
      assert.ok(isBefore(tag, "0.10.0"), tag);
    for (const tag of ["0.10.0", "0.10", "0", "v0.10.0-rc.1", "1.0.0"]) assert.ok(!isBefore(tag, "0.10.0"), tag);
  });

  it("is not judged from a tag that is no version, or from a digest alone", () => {
    for (const override of [
      { tag: "latest" },
      { tag: "0e12abc" },
      { tag: "0123456" },
      { tag: "main-0.1" },
      { digest: DIGEST },
    ])
      assert.ok(!isOlderThan(kilo(override), "kilo", "99.0.0"), JSON.stringify(override));
  });

  const uses = [
    { what: "the flag --a", since: "0.5.0", without: "remove a" },
    { what: "the flag --b", since: "0.7.0", without: "remove b" },
    { what: "the flag --c", since: "0.1.0" },
  ];

  it("is refused once, with all that it lacks and the version that has it all", () => {
    const [problem, ...more] = checkImageAge(
      kilo({ tag: `0.4.0@${DIGEST}`, repository: "mirror.example.com/squat/kilo" }),
      "kilo",
      uses,
    );
    assert.deepEqual([problem.code, more], ["image-too-old", []]);
    assert.match(problem.cause, /--b, which came with 0.7.0\n.*--a, which came with 0.5.0$/);
    assert.equal(problem.fix, "Use 0.7.0 or later. Or remove b, and remove a.");
  });

  it("is only doubted in another repository, which may have numbers of its own", () => {
    const own = kilo({ tag: "0.4.0", repository: "registry.example.com/platform/kilo" });
    assert.deepEqual(
      checkImageAge(own, "kilo", uses).map(({ code }) => code),
      ["image-may-be-too-old"],
    );
    assert.ok(!isOlderThan(own, "kilo", "0.7.0"));
  });
});

describe("a tag that ends in a digest", () => {
  const stackWith = (ofFleet, ofCluster = {}) => ({
    images: kilo(ofFleet),
    clusters: { a: { context: "a", nodes: { n1: {} }, kilo: {}, images: kilo(ofCluster) } },
  });
  const imagesIn = async (config) => imagesOf((await planOf(config)).recording);

  it("pins the image, and a cluster's own tag does not inherit that digest", async () => {
    const pinned = { tag: `0.7.0@${DIGEST}` };
    assert.deepEqual(await imagesIn(stackWith(pinned)), [`docker.io/squat/kilo:0.7.0@${DIGEST}`]);
    assert.deepEqual(await imagesIn(stackWith(pinned, { tag: "0.7.1" })), ["docker.io/squat/kilo:0.7.1"]);
  });

  it("is refused beside another digest", () =>
    assertRefused(
      stackWith({ digest: OTHER }, { tag: `0.7.0@${DIGEST}` }),
      "clusters.a.images.overrides.kilo.digest",
      /another digest/,
    ));
});
