import { z } from "zod";
import { dnsLabel, type Images, imageSettingsFor, matching, registryOf, scalarText } from "../../components/common";

const host = matching(
  "(?=.{1,200}$)(?=.*[.:]|localhost$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*(:\\d+)?",
  "a registry's host",
  "Write it as in an image's name, such as nvcr.io or registry.example.com:5000. Docker Hub is docker.io.",
);

const login = z.strictObject({
  user: scalarText(z.string().min(1)).describe("The user's name."),
  passwordFrom: z.string().min(1).describe("The entry of `flotilla:secrets` with the password or token."),
  namespaces: z
    .array(dnsLabel)
    .optional()
    .describe("Further namespaces that get the Secret, for the pods of charts and of tenants."),
});

export type Login = z.output<typeof login>;
export type Logins = Readonly<Record<string, Login>>;

/** A stack's `images`. A component alone has no `logins`, since it knows no `flotilla:secrets`. */
export function fleetImagesFor(images: Images) {
  return imageSettingsFor(images).extend({
    logins: z
      .record(host, login)
      .optional()
      .describe("By registry host. Each pod with an image from there gets a pull Secret, which Flotilla makes."),
  });
}

/** Public API: users name it in their charts' values. */
export function pullSecretName(registry: string): string {
  return `flotilla-pull-${registry.replace(":", "-")}`;
}

/** The registries of these images that have a login. */
export function loginsNeededFor(logins: Logins = {}, images: readonly unknown[]): string[] {
  const registries = images.filter((image) => typeof image === "string").map(registryOf);
  return Object.keys(logins)
    .filter((registry) => registries.includes(registry))
    .sort();
}
