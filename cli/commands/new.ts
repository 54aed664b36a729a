import { dirname, resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { readEntries } from "../new/clusters";
import { dependencyOn } from "../new/dependency";
import { projectFiles, projectNameOf } from "../new/files";
import { checkFolder, writeFiles } from "../new/folder";
import { nextSteps } from "../new/next-steps";

interface NewOptions {
  readonly stack: string;
  readonly context?: readonly string[];
  readonly tarball?: boolean;
}

function parseStack(text: string): string {
  if (/^\w[\w.-]{0,99}$/.test(text)) return text;
  throw new InvalidArgumentError("Use up to 100 letters, digits, dots and hyphens, and start with a letter or digit.");
}

function parseFolder(text: string): string {
  if (text !== "") return text;
  throw new InvalidArgumentError("Name a folder. For the current one, write a dot.");
}

export function addCommands(program: Command): void {
  program
    .command("new")
    .description("write a project of your own, which depends on this very Flotilla")
    .argument("<dir>", "a new or empty folder", parseFolder)
    .option(
      "--context <context>",
      "add the cluster of this kubeconfig context; give it once for each",
      (context: string, earlier: readonly string[] = []) => [...earlier, context],
    )
    .option("-s, --stack <name>", "the name of the first stack", parseStack, "dev")
    .option("--tarball", "keep Flotilla in the project as a tarball, even if git could serve it")
    .action(async (dir: string, { stack, context = [], tarball }: NewOptions) => {
      // Inside a package, its own name leads to it: in a clone, and from dist/.
      const root = dirname(require.resolve("flotilla/package.json"));
      const folder = resolve(dir);
      checkFolder(folder);
      const clusters = await readEntries(context);
      const dependency = await dependencyOn(root, { tarball });
      const project = { name: projectNameOf(folder), stack, clusters, dependency };
      writeFiles(folder, projectFiles(root, project));
      console.log(nextSteps(dir, project));
    });
}
