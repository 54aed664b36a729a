import type * as pulumi from "@pulumi/pulumi";
import { FIRST_GENERATION, IMAGES, type Path, type Problem, placeholder, under } from "../../../components/common";
import {
  type Account,
  BACKENDS,
  type Backend,
  CREDENTIALS,
  checkNovaScheduler,
  isGenerated,
  NovaScheduler,
  novaSchedulerRequirements,
  type Settings,
  WARNINGS,
  warning,
} from "../../../components/nova-scheduler";
import { argumentPath, clusterPath, generationOf, scopeOf } from "../../model";
import { checkSecretName } from "../../stack/references";
import { INDENT_CLUSTER, looksLikeCluster } from "../../stack/strays";
import type { Feature } from "../feature";
import { type Cluster, keys, type NovaEntry, type Stack } from "./schema";

const ACCOUNTS = { database: "database", messaging: "RabbitMQ", placement: "Keystone" };

/** By default a placeholder stands for each password, since checks and requirements need none. */
function argsOf(
  cluster: Cluster,
  entry: NovaEntry,
  secret: (name: string) => pulumi.Input<string> = () => placeholder("password"),
): Settings {
  const account = (backend: Backend): Account => {
    const { passwordFrom, ...rest } = entry[backend].account;
    return passwordFrom === undefined ? rest : { ...rest, password: secret(passwordFrom) };
  };
  // The fleet itself refuses a generation of an account that is not generated.
  const generation = (backend: Backend): number =>
    isGenerated(entry[backend].account) ? generationOf(cluster, CREDENTIALS[backend]) : FIRST_GENERATION;
  return {
    ...entry,
    database: { ...entry.database, account: account("database") },
    messaging: { ...entry.messaging, account: account("messaging") },
    placement: { ...entry.placement, account: account("placement") },
    generations: {
      database: generation("database"),
      messaging: generation("messaging"),
      placement: generation("placement"),
    },
    ...scopeOf(cluster),
  };
}

/** nova.conf takes any section, so the schema cannot notice a cluster that is indented this far. */
function checkSections({ conf }: NovaEntry): Problem[] {
  const cause = "This looks like a cluster, but here it is a section of nova.conf.";
  return Object.entries(typeof conf === "object" ? conf : {})
    .filter(([, section]) => looksLikeCluster(section))
    .map(([name]) => warning("nova-cluster-in-conf", ["conf", name], cause, INDENT_CLUSTER));
}

function checkCluster(stack: Stack, cluster: Cluster): Problem[] {
  const entry = cluster.novaScheduler;
  if (!entry) return [];
  const place = (path: Path): Path => argumentPath(cluster, "novaScheduler", path);
  return under(place, [
    ...checkNovaScheduler(argsOf(cluster, entry), "passwordFrom"),
    ...checkSections(entry),
    ...BACKENDS.flatMap((each) =>
      checkSecretName(stack, [each, "account", "passwordFrom"], entry[each].account.passwordFrom),
    ),
  ]);
}

/** A password leaves the stack only where somebody else must create the account, and then as a secret. */
function accountOutputs(component: NovaScheduler, entry: NovaEntry, backend: Backend): Record<string, unknown> {
  const made = component.accounts[backend];
  if (!made) return { secret: entry[backend].account.existingSecret };
  const { user, password, grants, secretName: secret } = made;
  return entry[backend].account.export ? { secret, user, password, grants } : { secret, user };
}

export const novaScheduler: Feature<typeof keys, NovaScheduler, "mesh"> = {
  title: "The Nova scheduler",
  keys,
  verbatim: [["novaScheduler", "conf"]],
  images: { novaScheduler: IMAGES.novaScheduler },
  warnings: WARNINGS,
  credentials: Object.fromEntries(
    BACKENDS.map((backend) => [
      CREDENTIALS[backend],
      {
        description: `The Nova scheduler's generated ${ACCOUNTS[backend]} account.`,
        isGenerated: (_stack, { novaScheduler: entry }) => entry !== undefined && isGenerated(entry[backend].account),
      },
    ]),
  ),
  needs: ["mesh"],
  check: (stack) => stack.clusters.flatMap((cluster) => checkCluster(stack, cluster)),
  requirements: (_stack, cluster) =>
    cluster.novaScheduler
      ? under(clusterPath(cluster, "novaScheduler"), novaSchedulerRequirements(argsOf(cluster, cluster.novaScheduler)))
      : [],
  deploy({ cluster, site, name }, { mesh }) {
    const entry = cluster.novaScheduler;
    if (!entry) return undefined;
    const component = new NovaScheduler(
      name,
      argsOf(cluster, entry, site.secret),
      site.options(mesh.podNetwork(cluster)),
    );
    const accounts = Object.fromEntries(
      BACKENDS.map((backend) => [backend, accountOutputs(component, entry, backend)]),
    );
    return { component, outputs: { namespace: entry.namespace, name: entry.name, release: entry.release, accounts } };
  },
};
