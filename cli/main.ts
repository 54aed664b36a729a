import { setFlagsFromString } from "node:v8";
import { Command, CommanderError } from "commander";
import { UserError } from "../components/common";
import { describeUnexpected } from "../fleet/unexpected";
import { addAdoptCommand } from "./commands/adopt";
import { addCheckCommand } from "./commands/check";
import { addCommentCommand } from "./commands/comment";
import { addExplainCommand } from "./commands/explain";
import { addImagesCommand } from "./commands/images";
import { addImportCommand } from "./commands/import";
import { addInitCommand } from "./commands/init";
import { addMoveCommand } from "./commands/move";
import { addNewCommand } from "./commands/new";
import { addQueuesCommand } from "./commands/queues";
import { addRecordCommand } from "./commands/record";
import { addRenderCommand } from "./commands/render";
import { addReviewCommand } from "./commands/review";
import { addSandboxCommand } from "./commands/sandbox";
import { addSchemaCommand } from "./commands/schema";
import { addStacksCommand } from "./commands/stacks";
import { addStatusCommand } from "./commands/status";
import { addUpCommands } from "./commands/up";
import { addWhyCommand } from "./commands/why";

const EXIT_PROBLEMS = 1;
const EXIT_USAGE = 2;

// By default, V8 lets the heap grow to four times what is in use. For 1,000 sites that is gigabytes.
setFlagsFromString("--heap-growing-percent=50");

const program = new Command("flotilla")
  .description("Checks, renders and inspects a fleet, and runs its Pulumi stacks.")
  .version(require("flotilla/package.json").version, "-V, --version", "print Flotilla's version")
  .showHelpAfterError("Run it with --help for the options.")
  .exitOverride();

addNewCommand(program);
addCheckCommand(program);
addRenderCommand(program);
addImagesCommand(program);
addExplainCommand(program);
addReviewCommand(program);
addCommentCommand(program);
addRecordCommand(program);
addSchemaCommand(program);
addStacksCommand(program);
addUpCommands(program);
addMoveCommand(program);
addStatusCommand(program);
addQueuesCommand(program);
addWhyCommand(program);
addInitCommand(program);
addImportCommand(program);
addAdoptCommand(program);
addSandboxCommand(program);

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
