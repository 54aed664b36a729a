/** As much of `text` as makes a DNS label, which may be nothing. */
export function labelFrom(text: string, length = 63): string {
  return text
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, length)
    .replace(/^-|-$/g, "");
}

/** Cloud contexts look like `arn:aws:eks:…:cluster/gpu` or `admin@gpu`. */
export function nameFrom(context: string): string {
  return labelFrom(context.split(/[/@]/).at(-1) ?? "");
}
