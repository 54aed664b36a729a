import { checksum } from "./rollout";

/** A derived name within the 63 characters of a label's value. Two long names stay apart. */
export function shortName(name: string): string {
  return name.length <= 63 ? name : `${name.slice(0, 54).replace(/\.$/, "-")}-${checksum(name).slice(0, 8)}`;
}
