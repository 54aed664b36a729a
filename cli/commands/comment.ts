import { type Command, InvalidArgumentError } from "commander";
import { postReport } from "../comment/github";

function parseStack(text: string): string {
  if (/^[\w.-]+$/.test(text)) return text;
  throw new InvalidArgumentError("Give the stack's name alone.");
}

export function addCommands(program: Command): void {
  program
    .command("comment")
    .description("in a GitHub workflow, keep a review's report as the stack's one comment on the pull request")
    .argument("<stack>", "the stack that was reviewed", parseStack)
    .argument("<report>", "the file with the report; if it is missing, the comment says that the review failed")
    .action((stack: string, report: string) => postReport(stack, report, process.env));
}
