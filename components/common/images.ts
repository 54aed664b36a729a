import { z } from "zod";
import { mapValues } from "./data";
import { error, type Problem } from "./problems";
import { dnsSubdomain, matching } from "./schema";

export interface PinnedImage {
  readonly repository: string;
  readonly tag: string;
  /** The tags besides `latest` that upstream publishes again with other code. */
  readonly movingTags?: RegExp;
}

/** Pinned images, by their key under `images.overrides`. */
export type Images<Name extends string = string> = Readonly<Record<Name, PinnedImage>>;

/** Every image of the built-in components. Each component accepts overrides for all of them. */
export const IMAGES = {
  clusterAgent: { repository: "harbor.nbfc.io/mlsysops/cluster-agent", tag: "latest" },
  devicePlugin: { repository: "nvcr.io/nvidia/k8s-device-plugin", tag: "v0.20.0" },
  ejabberd: { repository: "ghcr.io/processone/ejabberd", tag: "26.04" },
  kilo: { repository: "docker.io/squat/kilo", tag: "0.7.0" },
  kueue: { repository: "registry.k8s.io/kueue/kueue", tag: "v0.17.8" },
  kueueAddon: { repository: "quay.io/open-cluster-management/kueue-addon", tag: "v0.1.4" },
  nodeAgent: { repository: "harbor.nbfc.io/mlsysops/node-agent", tag: "latest" },
  nodeFeatureDiscovery: { repository: "registry.k8s.io/nfd/node-feature-discovery", tag: "v0.19.0" },
  novaScheduler: {
    repository: "quay.io/airshipit/nova",
    tag: "2025.1-ubuntu_noble",
    // A release and a distribution, without the date that names one build.
    movingTags: /^(\d{4}\.\d|[a-z]+)-[a-z]+_[a-z]+$/,
  },
  redis: { repository: "docker.io/library/redis", tag: "7.4.10" },
  wireguardGo: { repository: "ghcr.io/masipcat/wireguard-go-docker", tag: "0.0.20230223" },
} as const;

export type ImageName = keyof typeof IMAGES;

const HOST = "[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?(:\\d+)?";
const SEGMENT = "[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*";

const DIGEST = "sha256:[0-9a-f]{64}";

const imageOverride = z.strictObject({
  repository: matching(
    `(${HOST}/)?${SEGMENT}(/${SEGMENT})*`,
    "a repository",
    "Write it as host/path, with the tag or digest in its own key.",
  )
    .optional()
    .describe("Another repository. `registry` still applies to it."),
  tag: matching(
    `\\w[-\\w.]{0,127}(@${DIGEST})?`,
    "an image tag",
    "Use letters, digits, hyphens, underscores and dots. A digest may follow, as @sha256: and 64 hexadecimal digits.",
  )
    .optional()
    .describe("Another tag. It may end in a digest: `TAG@sha256:…`."),
  digest: matching(DIGEST, "a digest", "Write sha256: and 64 hexadecimal digits.")
    .optional()
    .describe("Pins the image to these exact bytes."),
  pullPolicy: z
    .enum(["Always", "IfNotPresent", "Never"])
    .optional()
    .describe("Left out, it follows Kubernetes' rule: only the tag `latest` without a digest is always pulled."),
});

export function imageSettingsFor<Name extends string>(images: Images<Name>) {
  const overrides = mapValues<PinnedImage, unknown>(images, ({ repository, tag }) =>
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

/** The host that an image is pulled from, with its port. */
export function registryOf(image: string): string {
  return qualified(image).split("/")[0]?.toLowerCase() ?? "";
}

function mirrored(repository: string, registry: string | undefined): string {
  if (registry === undefined || repository.startsWith(`${registry}/`)) return repository;
  // A port's colon and upper case are legal in a host, but not in the path that it becomes.
  return `${registry}/${qualified(repository).replace(":", "-").toLowerCase()}`;
}

/** The image with its override. A digest that is given alone says nothing of the tag, so there is none. */
export function chosenImage(settings: ImageSettings, name: string, pinned: PinnedImage) {
  const { repository = pinned.repository, ...override } = settings.overrides?.[name] ?? {};
  // They are split only here, so that a cluster's own tag never inherits the digest in the fleet's tag.
  const [tag, digest = override.digest] = override.tag?.split("@") ?? [];
  return { repository, tag: digest === undefined ? (tag ?? pinned.tag) : tag, digest };
}

/** A digest may stand in `tag` and in `digest`, and a cluster may inherit one of the two. */
export function checkDigests({ overrides = {} }: ImageSettings): Problem[] {
  return Object.entries(overrides)
    .filter(([, { tag = "", digest } = {}]) => digest !== undefined && tag.includes("@") && !tag.endsWith(digest))
    .map(([name]) =>
      error(
        "conflict",
        ["images", "overrides", name, "digest"],
        "The tag ends in another digest than this one.",
        "Keep one of the two.",
      ),
    );
}

/** True for the pinned repository, and for a copy that keeps its path, as `mirror.example.com/squat/kilo` does. */
export function isUpstream(settings: ImageSettings, name: string, pinned: PinnedImage): boolean {
  const path = pinned.repository.slice(pinned.repository.indexOf("/"));
  return qualified(chosenImage(settings, name, pinned).repository).endsWith(path);
}

/** True if the image can change while the settings stay the same. */
export function isFloating(settings: ImageSettings, name: string, pinned: PinnedImage): boolean {
  const { tag = "", digest } = chosenImage(settings, name, pinned);
  return digest === undefined && (tag === "latest" || pinned.movingTags?.test(tag) === true);
}

export function containerImage(settings: ImageSettings, name: string, pinned: PinnedImage): ContainerImage {
  const { repository, tag, digest } = chosenImage(settings, name, pinned);
  const usualPolicy = tag === "latest" && digest === undefined ? "Always" : "IfNotPresent";
  return {
    image: `${mirrored(repository, settings.registry)}${tag ? `:${tag}` : ""}${digest ? `@${digest}` : ""}`,
    imagePullPolicy: settings.overrides?.[name]?.pullPolicy ?? usualPolicy,
  };
}
