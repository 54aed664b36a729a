import { z } from "zod";
import { mapValues } from "./data";
import { dnsSubdomain, matching } from "./schema";

/** Pinned images, by their key under `images.overrides`. */
export type Images<Name extends string = string> = Readonly<Record<Name, { repository: string; tag: string }>>;

/** Every image of the built-in components. Each component accepts overrides for all of them. */
export const IMAGES = {
  clusterAgent: { repository: "harbor.nbfc.io/mlsysops/cluster-agent", tag: "latest" },
  devicePlugin: { repository: "nvcr.io/nvidia/k8s-device-plugin", tag: "v0.20.0" },
  ejabberd: { repository: "ghcr.io/processone/ejabberd", tag: "26.04" },
  kilo: { repository: "docker.io/squat/kilo", tag: "0.7.0" },
  kueueAddon: { repository: "quay.io/open-cluster-management/kueue-addon", tag: "v0.1.4" },
  nodeAgent: { repository: "harbor.nbfc.io/mlsysops/node-agent", tag: "latest" },
  novaScheduler: { repository: "quay.io/airshipit/nova", tag: "2025.1-ubuntu_noble" },
  redis: { repository: "docker.io/library/redis", tag: "7.4.2" },
  wireguardGo: { repository: "ghcr.io/masipcat/wireguard-go-docker", tag: "0.0.20230223" },
} as const;

export type ImageName = keyof typeof IMAGES;

const HOST = "[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?(:\\d+)?";
const SEGMENT = "[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*";

const imageOverride = z.strictObject({
  repository: matching(
    `(${HOST}/)?${SEGMENT}(/${SEGMENT})*`,
    "a repository",
    "Write it as host/path, with the tag or digest in its own key.",
  )
    .optional()
    .describe("Another repository. `registry` still applies to it."),
  tag: matching("\\w[-\\w.]{0,127}", "an image tag", "Use letters, digits, hyphens, underscores and dots.")
    .optional()
    .describe("Another tag."),
  digest: matching("sha256:[0-9a-f]{64}", "a digest", "Write sha256: and 64 hexadecimal digits.")
    .optional()
    .describe("Pins the image to these exact bytes."),
  pullPolicy: z
    .enum(["Always", "IfNotPresent", "Never"])
    .optional()
    .describe("Left out, it follows Kubernetes' rule: only the tag `latest` without a digest is always pulled."),
});

export function imageSettingsFor<Name extends string>(images: Images<Name>) {
  const overrides = mapValues<Images[string], unknown>(images, ({ repository, tag }) =>
    imageOverride.optional().describe(`Replaces parts of \`${repository}:${tag}\`.`),
  ) as { [Key in Name]: z.ZodOptional<typeof imageOverride> };
  return z.strictObject({
    registry: matching(
      `${HOST}(/${SEGMENT})*`,
      "a registry",
      "Write it as host[:port][/path], with no scheme and no final slash.",
    )
      .optional()
      .describe("A mirror for every image. The whole original name, host included, is appended to it."),
    pullSecrets: z
      .array(dnsSubdomain)
      .optional()
      .describe("Secrets in each workload's namespace that log in to the registry."),
    overrides: z.strictObject(overrides).optional().describe("Changes to single images."),
  });
}

export type ImageSettings = z.output<ReturnType<typeof imageSettingsFor<string>>>;

export interface ContainerImage {
  readonly image: string;
  readonly imagePullPolicy: string;
}

/** Spells out what a container runtime assumes, so that one image has one place in a mirror. */
function qualified(repository: string): string {
  const [first = "", ...rest] = repository.split("/");
  if (rest.length === 0) return `docker.io/library/${repository}`;
  return /[.:]|^localhost$/.test(first) ? repository : `docker.io/${repository}`;
}

function mirrored(repository: string, registry: string | undefined): string {
  if (registry === undefined || repository.startsWith(`${registry}/`)) return repository;
  // A port's colon and upper case are legal in a host, but not in the path that it becomes.
  return `${registry}/${qualified(repository).replace(":", "-").toLowerCase()}`;
}

/** True if the image can change while the settings stay the same. */
export function isFloating(settings: ImageSettings, name: string, pinnedTag: string): boolean {
  const { tag = pinnedTag, digest } = settings.overrides?.[name] ?? {};
  return digest === undefined && tag === "latest";
}

export function containerImage(settings: ImageSettings, name: string, pinned: Images[string]): ContainerImage {
  const { repository = pinned.repository, tag, digest, pullPolicy } = settings.overrides?.[name] ?? {};
  const version = digest === undefined ? `:${tag ?? pinned.tag}` : `${tag === undefined ? "" : `:${tag}`}@${digest}`;
  return {
    image: `${mirrored(repository, settings.registry)}${version}`,
    imagePullPolicy: pullPolicy ?? (isFloating(settings, name, pinned.tag) ? "Always" : "IfNotPresent"),
  };
}
