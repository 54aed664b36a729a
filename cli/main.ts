import { setFlagsFromString } from "node:v8";
import { Command, CommanderError } from "commander";
import { UserError } from "../components/common";
import { describeUnexpected } from "../fleet/unexpected";

/** In the order of the help. Each is named after a command that it adds. */
const COMMAND_FILES = [
  "new",
  "check",
  "render",
  "images",
  "explain",
  "review",
  "comment",
  "record",
  "schema",
  "stacks",
  "up",
  "move",
  "status",
  "queues",
  "why",
  "init",
  "import",
  "adopt",
  "sandbox",
];

const EXIT_PROBLEMS = 1;
const EXIT_USAGE = 2;

// By default, V8 lets the heap grow to four times what is in use. For 1,000 sites that is gigabytes.
setFlagsFromString("--heap-growing-percent=50");

const program = new Command("flotilla")
  .description("Checks, renders and inspects a fleet, and runs its Pulumi stacks.")
  .version(require("flotilla/package.json").version, "-V, --version", "print Flotilla's version")
  .showHelpAfterError("Run it with --help for the options.")
  .exitOverride();

// A command that is named is loaded alone, so that it starts quickly.
const named = COMMAND_FILES.filter((name) => name === process.argv[2]);
for (const name of named.length > 0 ? named : COMMAND_FILES) {
  const { addCommands }: { addCommands(to: Command): void } = require(`./commands/${name}`);
  addCommands(program);
}

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (cause: NodeJS.ErrnoException) => {
  if (cause.code !== "EPIPE") throw cause;
});

program.parseAsync().catch((cause: unknown) => {
  if (cause instanceof CommanderError) {
    process.exitCode = cause.exitCode === 0 ? 0 : EXIT_USAGE;
    return;
  }
  // An error of the operating system, such as a folder that cannot be written, needs no stack trace.
  const mendable = cause instanceof UserError || (cause instanceof Error && "syscall" in cause);
  console.error(mendable ? cause.message : describeUnexpected(cause));
  process.exitCode = EXIT_PROBLEMS;
});
