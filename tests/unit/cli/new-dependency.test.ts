/** Which Flotilla a new project gets. A package of one file stands in for it, so that nothing is compiled. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { dependencyOn } from "../../../cli/new/dependency";
import { anonymousUrl, originOf } from "../../../cli/new/origin";
import { Loopback } from "../../support/api-servers";
import { commitAll, git, serveGit } from "../../support/git";
import { folderWith } from "../../support/offline";

const MANIFEST = JSON.stringify({
  name: "flotilla",
  version: "1.2.3",
  files: ["built.js"],
  scripts: { prepare: "cp source.js built.js" },
});

describe("the Flotilla of a new project", () => {
  const loopback = new Loopback();
  const [variables, report] = [{ ...process.env }, console.error];
  let clone;
  let remote;
  let url;
  let commit;

  beforeEach(async () => {
    console.error = () => {};
    clone = folderWith({ "package.json": MANIFEST, "source.js": "first", ".gitignore": "built.js" });
    commit = await commitAll(clone);
    remote = folderWith();
    await git(remote, "clone", "--bare", clone, ".");
    url = await serveGit(loopback, remote);
    await git(clone, "remote", "add", "origin", url);
  });
  afterEach(() => {
    console.error = report;
    loopback.close();
    for (const name of Object.keys(process.env)) if (!(name in variables)) delete process.env[name];
    Object.assign(process.env, variables);
  });

  const why = async (root = clone) => (await originOf(root)).why;
  const installedFrom = (resolved) => {
    const lock = JSON.stringify({ packages: { "node_modules/flotilla": { resolved } } });
    const files = { "node_modules/.package-lock.json": lock, "node_modules/flotilla/package.json": MANIFEST };
    return join(folderWith(files), "node_modules", "flotilla");
  };

  it("is the URL and commit of a clean clone, whichever remote has it", async () => {
    await git(clone, "remote", "set-url", "origin", remote);
    await git(clone, "remote", "add", "upstream", url);
    assert.deepEqual(await dependencyOn(clone), { spec: `${url}#${commit}`, files: {} });
  });

  it("is the clone's commit after the remote has moved on", async () => {
    await commitAll(clone);
    await git(clone, "push", remote, "HEAD");
    await git(clone, "checkout", commit);
    assert.deepEqual(await originOf(clone), { url: `${url}#${commit}` });
  });

  for (const file of ["source.js", "untracked.js"]) {
    it(`is not from git after a change to ${file}`, async () => {
      await git(clone, "config", "status.showUntrackedFiles", "no");
      writeFileSync(join(clone, file), "second");
      assert.match(await why(), /not committed/);
    });
  }

  it("is not from git if the commit was never pushed, or was pushed over", async () => {
    await commitAll(clone);
    assert.match(await why(), /no remote serves/);
    await git(clone, "push", remote, "HEAD");
    assert.equal(await why(), undefined);
    await git(remote, "update-ref", "HEAD", commit);
    assert.match(await why(), /no remote serves/);
  });

  it("is not from a remote that is a folder, or that does not answer", async () => {
    await git(clone, "remote", "add", "folder", remote);
    loopback.close();
    assert.match(await why(), /no remote serves/);
  });

  it("is not from a remote that wants a login, which is never sent", async () => {
    const logins = [];
    const server = createServer(({ headers }, response) => {
      logins.push(headers.authorization);
      response.writeHead(401, { "www-authenticate": "Basic" }).end();
    });
    await git(clone, "remote", "set-url", "origin", `http://me:token@127.0.0.1:${await loopback.listen(server)}/a.git`);
    process.env.HOME = folderWith({
      ".netrc": "machine 127.0.0.1 login me password token\n",
      ".gitconfig": "[http]\nextraHeader = Authorization: Bearer token\n",
    });
    process.env.GIT_ASKPASS = "echo";
    assert.match(await why(), /without a login/);
    assert.deepEqual([...new Set(logins)], [undefined]);
  });

  it("is an installed package's own origin, and not that of the repository around it", async () => {
    assert.deepEqual(await originOf(installedFrom(`${url}#${commit}`)), { url: `${url}#${commit}` });
    const fromTarball = installedFrom("file:vendor/flotilla.tgz");
    await git(join(fromTarball, "..", ".."), "init");
    await git(fromTarball, "remote", "add", "origin", url);
    assert.match(await why(fromTarball), /did not come from git/);
  });

  it("is a fresh build of a changed clone, under a name of its own, even with npm's scripts off", async () => {
    process.env.npm_config_ignore_scripts = "true";
    const clean = await dependencyOn(clone, { tarball: true });
    writeFileSync(join(clone, "source.js"), "second");
    const { spec, files } = await dependencyOn(clone);
    assert.match(spec, /^file:vendor\/flotilla-1\.2\.3-[0-9a-f]{8}\.tgz$/);
    assert.notEqual(spec, clean.spec);
    const input = files[spec.replace("file:", "")];
    assert.equal(execFileSync("tar", ["-xzO", "package/built.js"], { input, encoding: "utf8" }), "second");
  });
});

describe("a remote's address for anyone", () => {
  const HTTPS = "https://git.example.com/acme/flotilla.git";
  const cases = {
    [HTTPS]: HTTPS,
    [`git+${HTTPS}`]: HTTPS,
    "https://token@git.example.com/acme/flotilla.git": HTTPS,
    "https://me:p@ss@git.example.com/acme/flotilla.git?private_token=a#b": HTTPS,
    "git@git.example.com:acme/flotilla.git": HTTPS,
    "git+ssh://git@git.example.com:2222/acme/flotilla.git": HTTPS,
    "http://git.example.com:8080/a b.git": "http://git.example.com:8080/a%20b.git",
    "/srv/flotilla": undefined,
    "../a:b": undefined,
    "git+file:///srv/flotilla": undefined,
    "ext::sh -c true": undefined,
    "--upload-pack=true": undefined,
  };
  for (const [remote, expected] of Object.entries(cases)) {
    it(`is ${expected ?? "none"} for ${remote}`, () => assert.equal(anonymousUrl(remote), expected));
  }
});
