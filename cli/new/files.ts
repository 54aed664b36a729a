/** What a new project holds. These are not files to copy, because npm leaves .npmrc and .gitignore out of a package. */
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { mapValues } from "../../components/common";
import { inline } from "../init/entry";
import { labelFrom } from "../init/names";
import type { Dependency } from "./dependency";
import type { Files } from "./folder";
import { stackFileText } from "./stack-file";

/** Flotilla's own, which are written to work in either kind of repository. */
const WORKFLOW_FILES = [
  ".github/actions/connect/action.yml",
  ".github/actions/setup/action.yml",
  ".github/dependabot.yml",
  ".github/workflows/batch.yml",
  ".github/workflows/catch-up.yml",
  ".github/workflows/deploy.yml",
  ".github/workflows/drift.yml",
  ".github/workflows/review.yml",
  ".github/workflows/up.yml",
];

/** A project's name is the prefix of its own config keys, and Flotilla, Pulumi and its providers have these. */
const TAKEN_NAMES = ["flotilla", "kubernetes", "null", "pulumi", "random"];

const PROGRAM = `import { checkClusters, FLEET_NAME, Fleet, type FleetOutputs, readStack } from "flotilla/fleet";

// Add what you need in the stack file, or as a feature. A resource made here is not checked, and review cannot see it.
export = async (): Promise<FleetOutputs> => {
  const args = await checkClusters(await readStack());
  return new Fleet(FLEET_NAME, args).outputs;
};
`;

const GITIGNORE = `node_modules/
/.sandbox/
/rendered/
# A tarball of Flotilla belongs in the repository, whatever your global rules say.
!/vendor/
!/vendor/*.tgz
`;

const NPMRC = `# Flotilla is on no registry, so npx must never fetch a package of that name.
yes=false
# The lock file names no registry, so it works behind any mirror.
omit-lockfile-registry-resolved=true
`;

const NPMRC_FOR_GIT = `# Flotilla comes from git, which npm 12 has to be allowed, and a script builds it.
allow-git=root
ignore-scripts=false
`;

const TSCONFIG = `{
  "compilerOptions": {
    "target": "es2023",
    "module": "node20",
    "strict": true,
    "skipLibCheck": true,
    "noEmit": true,
    "types": ["node"]
  }
}
`;

interface Manifest {
  readonly engines: Readonly<Record<string, string>>;
  readonly allowScripts: Readonly<Record<string, boolean>>;
  readonly peerDependencies: Readonly<Record<string, string>>;
  readonly devDependencies: Readonly<Record<string, string>>;
}

export interface NewProject {
  readonly name: string;
  readonly stack: string;
  /** Entries for `flotilla:clusters`. Without any, the stack gets an example. */
  readonly clusters: readonly string[];
  readonly dependency: Dependency;
}

/** Valid for both Pulumi and npm, whatever the folder is called. */
export function projectNameOf(folder: string): string {
  const name = labelFrom(basename(folder).normalize("NFKD").replace(/\p{M}/gu, "")) || "fleet";
  return TAKEN_NAMES.includes(name) ? `${name}-fleet` : name;
}

function pulumiYaml(name: string): string {
  return `# The name is part of each resource's identity. Do not change it once a stack is deployed.
name: ${inline(name)}
description: A fleet of Kubernetes clusters, deployed by Flotilla
main: index.ts
runtime:
  name: nodejs
  options:
    # Pulumi loads TypeScript just as the flotilla command does. \`npm run typecheck\` checks the types.
    typescript: false
    nodeargs: --require flotilla/register
config:
  # Nothing may land on whichever cluster the current context happens to name.
  pulumi:disable-default-providers:
    value: [kubernetes]
`;
}

function isFromGit({ spec }: Dependency): boolean {
  return !spec.startsWith("file:");
}

function packageJson({ name, dependency }: NewProject, flotilla: Manifest): string {
  // Each range starts at the version that Flotilla is tested with.
  const tested = mapValues(flotilla.peerDependencies, (range) => range.replace("^", ""));
  const { "@types/node": nodeTypes, typescript } = flotilla.devDependencies;
  const manifest = {
    name,
    private: true,
    engines: flotilla.engines,
    scripts: { typecheck: "tsc" },
    dependencies: { ...tested, flotilla: dependency.spec },
    devDependencies: { "@types/node": nodeTypes, typescript },
    // The only install script that is needed builds a Flotilla that comes from git.
    allowScripts: { ...flotilla.allowScripts, [dependency.spec]: isFromGit(dependency) },
  };
  return `${JSON.stringify(manifest, null, 2)}\n`;
}

/** `root` is the folder of Flotilla's package.json. */
export function projectFiles(root: string, project: NewProject): Files {
  const { name, stack, clusters, dependency } = project;
  const own = (path: string): string => readFileSync(join(root, path), "utf8");
  return {
    "Pulumi.yaml": pulumiYaml(name),
    [`Pulumi.${stack}.yaml`]: stackFileText(clusters),
    "index.ts": PROGRAM,
    "package.json": packageJson(project, JSON.parse(own("package.json"))),
    "tsconfig.json": TSCONFIG,
    ".gitignore": GITIGNORE,
    ".npmrc": isFromGit(dependency) ? NPMRC + NPMRC_FOR_GIT : NPMRC,
    ...Object.fromEntries(WORKFLOW_FILES.map((path) => [path, own(path)])),
    ...dependency.files,
  };
}
