import assert from "node:assert/strict";
import fc from "fast-check";
import ipaddr from "ipaddr.js";
import { firstAddress, parseEndpoint, RangeSet, rangeOf } from "../../../components/kilo/addresses";
import { privateKeyFromPassword, publicKeyOf, suppliedPrivateKey } from "../../../components/kilo/keys";
import { ALICE } from "../../support/mesh";

describe("WireGuard keys", () => {
  it("give the public key of RFC 7748's example", () => {
    assert.equal(publicKeyOf(ALICE.privateKey), ALICE.publicKey);
  });

  it("are derived as they always were, or every gateway would get a new one", () => {
    // SHA-256 of "abc", ba7816bf...f20015ad, with its first and last byte clamped.
    const key = Buffer.from(privateKeyFromPassword("abc"), "base64");
    assert.equal(key.toString("hex"), "b87816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f200156d");
  });

  it("are stored clamped, with the same public key", () => {
    const property = fc.property(fc.uint8Array({ minLength: 32, maxLength: 32 }), (bytes) => {
      const raw = Buffer.from(bytes).toString("base64");
      const stored = suppliedPrivateKey(`${raw}\r\n`, "hub");
      for (const key of [stored, privateKeyFromPassword(raw)].map((text) => Buffer.from(text, "base64"))) {
        assert.deepEqual([key[0] & 7, key[31] >> 6], [0, 1]);
      }
      assert.equal(publicKeyOf(stored), publicKeyOf(raw));
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
  });

  it("are refused when malformed, without being quoted", () => {
    for (const text of ["hunter2", `!${ALICE.privateKey}`, ALICE.privateKey.slice(4)]) {
      assert.throws(
        () => suppliedPrivateKey(text, "hub"),
        ({ message }) => /key of hub is not/.test(message) && !message.includes(text),
      );
    }
  });
});

describe("mesh addresses", () => {
  it("reads endpoints", () => {
    assert.deepEqual(parseEndpoint("198.51.100.1:51820"), { host: "198.51.100.1", port: 51820 });
    assert.deepEqual(parseEndpoint("[2001:db8::1]:1"), { host: "2001:db8::1", port: 1 });
    assert.deepEqual(parseEndpoint("vpn.example.com:65535"), { host: "vpn.example.com", port: 65535 });
    const bad = ["a.example", "a.example:0", "a.example:65536", "2001:db8::1:80", "1.2.3:80", "1.2.3.256:80", "A_b:80"];
    for (const text of [...bad, "udp://a.example:80", "[1.2.3.4]:80", ":80", ""])
      assert.equal(parseEndpoint(text), undefined, text);
  });

  it("gives the gateway the first address", () => {
    assert.deepEqual(["10.4.2.0/24", "192.168.7.252/30"].map(firstAddress), ["10.4.2.1", "192.168.7.253"]);
  });

  it("finds an overlap exactly when a comparison of every pair does", () => {
    const cidr = fc
      .tuple(fc.constantFrom(10, 200), fc.nat(3), fc.nat(255), fc.integer({ min: 14, max: 26 }))
      .map(([a, b, c, bits]) => `${ipaddr.IPv4.networkAddressFromCIDR(`${a}.${b}.${c}.0/${bits}`)}/${bits}`);
    const contains = (a, b) => ipaddr.parseCIDR(b)[0].match(ipaddr.parseCIDR(a));
    const property = fc.property(fc.array(cidr, { maxLength: 40 }), (cidrs) => {
      const [set, kept] = [new RangeSet(), []];
      for (const text of cidrs) {
        const inTheWay = kept.filter((other) => contains(other, text) || contains(text, other));
        const found = set.add(rangeOf(text));
        assert(found ? inTheWay.includes(found.text) : inTheWay.length === 0);
        if (!found) kept.push(text);
      }
    });
    fc.assert(property, { seed: 1 });
  });
});
