import assert from "node:assert/strict";
import { containerImage, formatPath, IMAGES, imageSettingsFor, isFloating, parse } from "../../../components/common";

const imageSettings = imageSettingsFor(IMAGES);
const digest = `sha256:${"a".repeat(64)}`;
const registry = "mirror.example.com:5000/upstream";

describe("images", () => {
  for (const [override, expected, mirrored] of [
    [{ tag: "0.6.0" }, "docker.io/squat/kilo:0.6.0", `${registry}/docker.io/squat/kilo:0.6.0`],
    [{ digest }, `docker.io/squat/kilo@${digest}`, `${registry}/docker.io/squat/kilo@${digest}`],
    [{ tag: "1", digest }, `docker.io/squat/kilo:1@${digest}`, `${registry}/docker.io/squat/kilo:1@${digest}`],
    [{ repository: "kilo", tag: "1" }, "kilo:1", `${registry}/docker.io/library/kilo:1`],
    [{ repository: "me/kilo", tag: "1" }, "me/kilo:1", `${registry}/docker.io/me/kilo:1`],
    [
      { repository: "Host.example:444/a/b/kilo", tag: "1" },
      "Host.example:444/a/b/kilo:1",
      `${registry}/host.example-444/a/b/kilo:1`,
    ],
    [{ repository: `${registry}/own`, tag: "1" }, `${registry}/own:1`, `${registry}/own:1`],
  ]) {
    it(`names and mirrors ${JSON.stringify(override)}`, () => {
      const overrides = { kilo: override };
      assert.equal(containerImage(imageSettings.parse({ overrides }), "kilo", IMAGES.kilo).image, expected);
      assert.equal(containerImage(imageSettings.parse({ overrides, registry }), "kilo", IMAGES.kilo).image, mirrored);
    });
  }

  it("are pinned, but for those whose makers publish no fixed version", () => {
    assert.deepEqual(
      Object.keys(IMAGES).filter((name) => isFloating({}, name, IMAGES[name])),
      ["clusterAgent", "nodeAgent", "novaScheduler"],
    );
  });

  it("are pulled each time only while they float", () => {
    assert.equal(containerImage({}, "nodeAgent", IMAGES.nodeAgent).imagePullPolicy, "Always");
    assert.equal(
      containerImage({ overrides: { nodeAgent: { digest } } }, "nodeAgent", IMAGES.nodeAgent).imagePullPolicy,
      "IfNotPresent",
    );
  });

  it("refuse a scheme, a tag inside a repository, a number for a tag and an unknown image", () => {
    const { problems } = parse(imageSettings, {
      registry: "https://m.example",
      overrides: { kilo: { repository: "a/b:1" }, redis: { tag: 7.1 }, kiloo: {} },
    });
    assert.deepEqual(problems.map(({ path }) => formatPath(path)).sort(), [
      "overrides.kilo.repository",
      "overrides.kiloo",
      "overrides.redis.tag",
      "registry",
    ]);
  });
});
