import ipaddr from "ipaddr.js";
import { z } from "zod";
import { refusal } from "./schema";

/** An IPv4 range in its one plain spelling. */
export const cidr = z.string().superRefine((text, context) => {
  if (!ipaddr.IPv4.isValidCIDRFourPartDecimal(text)) {
    context.addIssue(refusal("This is not an IPv4 range.", "Write it as 10.20.0.0/16."));
    return;
  }
  const network = `${ipaddr.IPv4.networkAddressFromCIDR(text)}/${ipaddr.IPv4.parseCIDR(text)[1]}`;
  if (network !== text) context.addIssue(refusal(`${text} has host bits set.`, `Write it as ${network}.`));
});
