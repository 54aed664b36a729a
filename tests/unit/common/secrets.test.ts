import assert from "node:assert/strict";
import * as pulumi from "@pulumi/pulumi";
import {
  checksum,
  derive,
  dnsLabel,
  generatePassword,
  input,
  placeholder,
  rollOnSecretChange,
} from "../../../components/common";
import { recordComponent } from "../../support/offline";

const plain = (output) => new Promise((resolve) => output.apply(resolve));

describe("generated credentials", () => {
  it("have fixed arguments, since a change would regenerate every stack's secrets", async () => {
    let password;
    const { resources } = await recordComponent(() => {
      password = generatePassword("edge/agent/redis", { credential: "redis", generation: 3 }, {});
    });
    assert.deepEqual(resources[0].inputs, {
      length: 43,
      special: false,
      keepers: { credential: "redis", generation: "3" },
    });
    assert.equal(await plain(password.result), "placeholder~edge~redis~3");
  });

  it("give derived values that are placeholders offline", async () => {
    const shout = (secret) => plain(derive(pulumi.output(secret), "loud", (text) => text.toUpperCase()));
    assert.deepEqual([await shout("real"), await shout(placeholder("a"))], ["REAL", "placeholder~a~loud"]);
  });
});

describe("checksums", () => {
  it("follow the data and not the order of its keys", () => {
    assert.equal(checksum({ a: "1", b: "2" }), checksum({ b: "2", a: "1" }));
    assert.notEqual(checksum({ a: "1", b: "2" }), checksum({ a: "2", b: "1" }));
  });

  it("of a secret are readable, and depend on the salt", async () => {
    const digest = (secret, salt) =>
      rollOnSecretChange("db", pulumi.secret(secret), pulumi.secret(salt))["checksum.flotilla/db"];
    assert.equal(await pulumi.isSecret(digest("a", "s")), false);
    const [first, again, ...others] = await Promise.all(
      [digest("a", "s"), digest("a", "s"), digest("b", "s"), digest("a", "t")].map(plain),
    );
    assert.equal(first, again);
    assert.ok(!others.includes(first));
  });
});

describe("a value that passes through", () => {
  it("may be an Output or a Promise, and is checked when it is plain", async () => {
    const host = input(dnsLabel);
    assert.deepEqual(
      await Promise.all([pulumi.output("a"), Promise.resolve("b")].map((value) => plain(host.parse(value)))),
      ["a", "b"],
    );
    assert.equal(host.safeParse("Not a label").success, false);
  });
});
