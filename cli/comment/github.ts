/** Keeps one comment for each stack on a pull request. */
import { existsSync, readFileSync } from "node:fs";
import { z } from "zod";
import { UserError } from "../../components/common";

/** The account behind a workflow's `GITHUB_TOKEN`. No person can have a name with brackets. */
const BOT = "github-actions[bot]";
/** GitHub's limit on a comment. */
const MOST_CHARACTERS = 65_536;
const TIMEOUT_MS = 30_000;

const environment = z.object({
  GITHUB_API_URL: z.url(),
  GITHUB_SERVER_URL: z.url(),
  GITHUB_REPOSITORY: z.string().min(1),
  GITHUB_RUN_ID: z.string().min(1),
  GITHUB_TOKEN: z.string().min(1),
  PULL_REQUEST: z.string().regex(/^\d+$/),
  HEAD_SHA: z.string().min(1),
});

type Environment = z.output<typeof environment>;

const commentList = z.array(
  z.object({ id: z.number(), body: z.string().nullish(), user: z.object({ login: z.string() }).nullable() }),
);

async function request(env: Environment, method: string, path: string, body?: string): Promise<Response> {
  const response = await fetch(`${env.GITHUB_API_URL}/repos/${env.GITHUB_REPOSITORY}/issues/${path}`, {
    method,
    headers: {
      accept: "application/vnd.github+json",
      authorization: `Bearer ${env.GITHUB_TOKEN}`,
      "content-type": "application/json",
      "x-github-api-version": "2022-11-28",
    },
    body: body === undefined ? undefined : JSON.stringify({ body }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.ok) return response;
  const fix = response.status === 403 ? "Give the job the permission pull-requests: write." : "Run the job again.";
  throw new UserError(`GitHub answered ${response.status} to ${method} issues/${path}.\n  ${fix}`);
}

/** A person who quotes our comment copies its marker too, so the author counts as well. */
async function findOwnComment(env: Environment, marker: string): Promise<number | undefined> {
  for (let page = 1; ; page++) {
    const response = await request(env, "GET", `${env.PULL_REQUEST}/comments?per_page=100&page=${page}`);
    const own = commentList
      .parse(await response.json())
      .find(({ user, body }) => user?.login === BOT && body?.startsWith(marker));
    if (own || !response.headers.get("link")?.includes('rel="next"')) return own?.id;
  }
}

/** With no report, the comment says so: an earlier one that passed must not stay. */
function commentText(env: Environment, stack: string, marker: string, report: string): string {
  const run = `${env.GITHUB_SERVER_URL}/${env.GITHUB_REPOSITORY}/actions/runs/${env.GITHUB_RUN_ID}`;
  const framed = (text: string): string =>
    `${marker}\n${text}\n\n<sub>For ${env.HEAD_SHA}, from [this run](${run}).</sub>\n`;
  const notice = (text: string): string => framed(`## Stack \`${stack}\`: ${text}`);
  if (report === "") return notice("the review failed before it had a report");
  // A cut could hide a deletion.
  return framed(report).length > MOST_CHARACTERS
    ? notice("the report is too long, see the run's summary")
    : framed(report);
}

export async function postReport(stack: string, file: string, variables: NodeJS.ProcessEnv): Promise<void> {
  const { data: env, error } = environment.safeParse(variables);
  if (!env)
    throw new UserError(
      `These variables are missing or malformed: ${error.issues.map(({ path }) => path).join(", ")}.`,
    );
  const marker = `<!-- flotilla-review ${stack} -->`;
  const text = commentText(env, stack, marker, existsSync(file) ? readFileSync(file, "utf8").trim() : "");
  const id = await findOwnComment(env, marker);
  if (id === undefined) await request(env, "POST", `${env.PULL_REQUEST}/comments`, text);
  else await request(env, "PATCH", `comments/${id}`, text);
}
