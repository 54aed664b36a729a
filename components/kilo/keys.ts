import { createHash, createPrivateKey, createPublicKey } from "node:crypto";
import { UserError } from "../common";

const KEY_BYTES = 32;

/** What precedes a raw X25519 key in PKCS #8 (RFC 8410). */
const PKCS8_PREFIX = Buffer.from("302e020100300506032b656e04220420", "hex");

/** As the device stores it (RFC 7748). Given any other form, `kg` sees a difference and resets all peers each resync. */
function clamped(key: Buffer): string {
  key.writeUInt8(key.readUInt8(0) & 0b1111_1000, 0);
  key.writeUInt8((key.readUInt8(31) & 0b0111_1111) | 0b0100_0000, 31);
  return key.toString("base64");
}

export function privateKeyFromPassword(password: string): string {
  return clamped(createHash("sha256").update(password).digest());
}

/** `whose` names the key in the error. */
export function suppliedPrivateKey(text: string, whose: string): string {
  const key = Buffer.from(text, "base64");
  if (key.length !== KEY_BYTES || key.toString("base64") !== text.trim()) {
    throw new UserError(`The private key of ${whose} is not a WireGuard key. Give the 44 characters that wg prints.`);
  }
  return clamped(key);
}

export function publicKeyOf(privateKey: string): string {
  const der = Buffer.concat([PKCS8_PREFIX, Buffer.from(privateKey, "base64")]);
  const publicKey = createPublicKey(createPrivateKey({ key: der, format: "der", type: "pkcs8" }));
  return publicKey.export({ format: "der", type: "spki" }).subarray(-KEY_BYTES).toString("base64");
}
