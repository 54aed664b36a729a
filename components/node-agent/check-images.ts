/** Images that move, that are too old for what Flotilla asks of them, or that have known flaws. */
import {
  checkImageAge,
  chosenImage,
  commonWarning,
  IMAGES,
  type ImageSettings,
  isBefore,
  isFloating,
  type Problem,
  type Problems,
  tagPath,
  type Use,
} from "../common";
import type { Settings } from "./args";
import { AGENT_KEYS, AGENTS, type AgentKey } from "./names";
import { warning } from "./warnings";

interface Server {
  /** All else that its pod and its config use is older than each of these. */
  readonly uses: readonly Use[];
  readonly movingTags: RegExp;
}

const SERVERS = {
  ejabberd: {
    uses: [
      { what: "the option access_remove of mod_register", since: "17.06" },
      { what: "the option certfiles", since: "17.11" },
      { what: "the option acme.auto", since: "19.09" },
      { what: "named values of loglevel", since: "20.01" },
      { what: "the image's own ejabberdctl, and its user 9000", since: "22.05" },
    ],
    movingTags: /^master$/,
  },
  redis: {
    uses: [
      { what: "the variable REDISCLI_AUTH, with which the probes log in", since: "5.0.3" },
      { what: "the flag -e of redis-cli, which the probes use", since: "6.2.0" },
    ],
    // A series or a variant, without the number of a patch.
    movingTags: /^(\d+(\.\d+)?(-.+)?|alpine[\d.]*|bookworm|trixie)$/,
  },
} as const satisfies Record<string, Server>;

/** For each flaw, the versions that have it: from the first of a pair, and mended in the second. Newest flaw first. */
const REDIS_FLAWS = {
  "the flaws that were mended in July 2026": [
    ["6.2.0", "6.2.23"],
    ["7.0.0", "7.2.15"],
    ["7.4.0", "7.4.10"],
    ["8.0.0", "8.2.8"],
    ["8.4.0", "8.4.5"],
    ["8.6.0", "8.6.5"],
    ["8.8.0", "8.8.1"],
  ],
  "CVE-2025-49844": [
    ["6.2.0", "6.2.20"],
    ["7.0.0", "7.2.11"],
    ["7.4.0", "7.4.6"],
    ["8.0.0", "8.0.4"],
    ["8.2.0", "8.2.2"],
  ],
} as const;

function checkRedisFlaws(images: ImageSettings): Problem[] {
  const { repository, tag } = chosenImage(images, "redis", IMAGES.redis);
  // Others who package Redis keep its numbers. A fork has another name.
  if (repository.split("/").at(-1) !== "redis") return [];
  const found = Object.entries(REDIS_FLAWS).flatMap(([flaw, ranges]) =>
    ranges
      .filter(([from, mended]) => !isBefore(tag, from) && isBefore(tag, mended))
      .map(([, mended]) => ({ flaw, mended })),
  );
  const [newest] = found;
  if (!newest) return [];
  const cause = `Redis ${tag} has ${found.map(({ flaw }) => flaw).join(", and ")}. A client may be able to run code in it, and every agent has its password.`;
  return [warning("node-agent-redis-flaws", tagPath("redis"), cause, `Use ${newest.mended}, or remove this override.`)];
}

function* checkServerImage(name: keyof typeof SERVERS, images: ImageSettings): Problems {
  const { uses, movingTags } = SERVERS[name];
  yield* checkImageAge(images, name, uses);
  if (!isFloating(images, name, { ...IMAGES[name], movingTags })) return;
  const cause = `This tag of the ${name} image moves, so a restarted pod may run another version.`;
  yield commonWarning("moving-tag", tagPath(name), cause, "Give a whole version, or add a digest.");
}

function checkAgentImage(key: AgentKey, images: ImageSettings): Problem[] {
  const { image, app } = AGENTS[key];
  if (!isFloating(images, image, IMAGES[image])) return [];
  const cause = `The ${app} image has the tag "latest", so a restarted pod may run other code. MLSysOps publishes no version tags.`;
  return [commonWarning("moving-tag", [key], cause, `Set images.overrides.${image}.digest.`)];
}

export function checkImages({ images, externalXmpp, externalRedis }: Settings): Problem[] {
  return [
    ...AGENT_KEYS.flatMap((key) => checkAgentImage(key, images)),
    ...(externalXmpp ? [] : checkServerImage("ejabberd", images)),
    ...(externalRedis ? [] : [...checkServerImage("redis", images), ...checkRedisFlaws(images)]),
  ];
}
