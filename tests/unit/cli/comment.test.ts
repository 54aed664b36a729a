import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { postReport } from "../../../cli/comment/github";
import { folderWith, ROOT } from "../../support/offline";

const BOT = { login: "github-actions[bot]" };
const MARKER = "<!-- flotilla-review prod -->";

/** The three calls of GitHub's API for the comments of pull request 7. As on GitHub, the token may edit anyone's. */
class GitHub {
  comments = [];
  writes = [];
  canWrite = true;
  readonly server = createServer(async (request, response) => {
    const url = new URL(request.url, this.url);
    const send = (status: number, body = {}, headers = {}) =>
      response.writeHead(status, headers).end(JSON.stringify(body));
    if (request.headers.authorization !== "Bearer the-token") return send(401);
    const isThread = url.pathname === "/repos/acme/fleet/issues/7/comments";
    if (request.method === "GET" && isThread) {
      const [size, page] = [
        Math.min(Number(url.searchParams.get("per_page") ?? 30), 100),
        Number(url.searchParams.get("page") ?? 1),
      ];
      const links = [
        ...(page > 1 ? [`<${url}>; rel="prev"`] : []),
        ...(page * size < this.comments.length
          ? [`<${this.url}${url.pathname}?per_page=${size}&page=${page + 1}>; rel="next"`]
          : []),
      ];
      return send(
        200,
        this.comments.slice((page - 1) * size, page * size),
        links.length > 0 ? { link: links.join(", ") } : {},
      );
    }
    if (!this.canWrite) return send(403);
    const { body } = await json(request);
    if (body.length > 65_536) return send(422);
    const edited = this.comments.find(({ id }) => url.pathname === `/repos/acme/fleet/issues/comments/${id}`);
    if (request.method === "POST" && isThread) this.writes.push(`create ${this.add(BOT, body)}`);
    else if (request.method === "PATCH" && edited) this.writes.push(`edit ${Object.assign(edited, { body }).id}`);
    else return send(404);
    return send(200);
  });

  get url() {
    return `http://127.0.0.1:${this.server.address().port}`;
  }

  add(user, body: string) {
    return this.comments.push({ id: this.comments.length + 1, user, body });
  }
}

describe("the pull-request comment", () => {
  let github: GitHub;
  beforeEach(async () => {
    github = new GitHub();
    await once(github.server.listen(0, "127.0.0.1"), "listening");
  });
  afterEach(() => github.server.close().closeAllConnections());

  const variables = () => ({
    GITHUB_API_URL: github.url,
    GITHUB_SERVER_URL: "https://github.example",
    GITHUB_REPOSITORY: "acme/fleet",
    GITHUB_RUN_ID: "42",
    GITHUB_TOKEN: "the-token",
    PULL_REQUEST: "7",
    HEAD_SHA: "abc1234",
  });
  const reportFile = (report?: string) =>
    join(folderWith(report === undefined ? {} : { "report.md": report }), "report.md");
  const post = (report?: string, stack = "prod") => postReport(stack, reportFile(report), variables());

  it("is created as the workflow runs it, with the report unchanged", async () => {
    const report = '## Stack `prod`: "$(quoted)" \\n é <b>';
    await promisify(execFile)(process.execPath, ["bin/flotilla.js", "comment", "prod", reportFile(report)], {
      cwd: ROOT,
      env: variables(),
    });
    assert.deepEqual(
      github.comments.map(({ body }) => body),
      [
        `${MARKER}\n${report}\n\n<sub>For abc1234, from [this run](https://github.example/acme/fleet/actions/runs/42).</sub>\n`,
      ],
    );
  });

  it("is updated in place, one for each stack", async () => {
    for (const [report, stack] of [
      ["first", "prod-eu"],
      ["first", "prod"],
      ["second", "prod"],
    ])
      await post(report, stack);
    assert.deepEqual(github.writes, ["create 1", "create 2", "edit 2"]);
    assert.match(github.comments[1].body, /second/);
  });

  for (const before of [99, 100, 250]) {
    it(`is found behind ${before} other comments`, async () => {
      for (let n = 0; n < before; n++) github.add({ login: "someone" }, "Looks good.");
      await post("first");
      await post("second");
      assert.deepEqual(github.writes, [`create ${before + 1}`, `edit ${before + 1}`]);
    });
  }

  it("never edits a comment of somebody else, or another of the bot's", async () => {
    for (const user of [{ login: "github-actions" }, { login: "other[bot]" }, null])
      github.add(user, `${MARKER}\ncopied`);
    github.add(BOT, `<!-- flotilla-review dev -->\nA value: ${MARKER}`);
    await post("report");
    assert.deepEqual(github.writes, ["create 5"]);
  });

  const failures = {
    missing: [undefined, /failed before/],
    empty: ["\n", /failed before/],
    "too long": ["x".repeat(65_500), /too long/],
  };
  for (const [name, [report, notice]] of Object.entries(failures)) {
    it(`replaces a passing report if the new one is ${name}`, async () => {
      await post("no changes");
      await post(report);
      assert.deepEqual(github.writes, ["create 1", "edit 1"]);
      assert.match(github.comments[0].body, notice);
    });
  }

  it("fails with the cause, and without the token", async () => {
    github.canWrite = false;
    await assert.rejects(post("report"), {
      message: "GitHub answered 403 to POST issues/7/comments.\n  Give the job the permission pull-requests: write.",
    });
    await assert.rejects(
      postReport("prod", reportFile(), { ...variables(), PULL_REQUEST: "" }),
      /malformed: PULL_REQUEST\.$/,
    );
  });
});
