import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { writeJson } from "../../sandbox/system/files";
import { withLock } from "../../sandbox/system/lock";
import { reservePort } from "../../sandbox/system/ports";
import { run, start } from "../../sandbox/system/processes";
import { Servers } from "../../sandbox/system/servers";
import { eventually, isAlive, temporaryFolder } from "../support/clusters";

const SYSTEM = join(__dirname, "../../sandbox/system");

/** Runs `code` in another Node process, and resolves once that has printed something. */
async function owner(code) {
  const prelude = `const { Servers } = require("./servers"), { withLock } = require("./lock"); setInterval(() => {}, 1e3);`;
  const child = spawn(process.execPath, ["-r", "../../bin/load-typescript.js", "-e", prelude + code], { cwd: SYSTEM });
  await once(child.stdout, "data");
  return child;
}

// Like Pulumi, it starts a plugin in a process group of its own.
const SERVER = JSON.stringify(["/bin/bash", "-c", "set -m; sleep 600 & echo $! > plugin; wait"]);

async function pidsIn(folder) {
  const plugin = await eventually(() => Number(readFileSync(join(folder, "plugin"), "utf8")) || false);
  return [new Servers(folder).pidOf("server"), plugin];
}

describe("the sandbox's processes", () => {
  for (const signal of ["SIGINT", "SIGKILL"]) {
    it(`end, with their descendants, when their owner gets ${signal}`, async () => {
      const folder = temporaryFolder();
      const child = await owner(`new Servers("${folder}").ensure("server", ${SERVER}); console.log("up")`);
      const pids = await pidsIn(folder);
      assert.deepEqual(pids.map(isAlive), [true, true]);
      child.kill(signal);
      await eventually(() => !pids.some(isAlive));
    });
  }

  it("outlive their owner once released, until their folder is deleted", async () => {
    const folder = temporaryFolder();
    const code = `const all = new Servers("${folder}"); all.ensure("server", ${SERVER}); all.release().then(console.log)`;
    const child = await owner(code);
    const pids = await pidsIn(folder);
    child.kill("SIGKILL");
    await once(child, "exit");
    await sleep(300);
    assert.deepEqual(pids.map(isAlive), [true, true]);
    rmSync(folder, { recursive: true });
    await eventually(() => !pids.some(isAlive));
  });

  it("are started once, and stopped by another command that has only the folder", async () => {
    const folder = temporaryFolder();
    const [first, second] = [new Servers(folder), new Servers(folder)];
    first.ensure("server", ["sleep", "600"]);
    const pid = first.pidOf("server");
    second.ensure("server", ["sleep", "600"]);
    assert.equal(second.pidOf("server"), pid);
    await second.stop();
    assert.equal(isAlive(pid), false);
    assert.deepEqual(second.names(), []);
  });

  it("are not confused with a stranger that has since got the same id", async () => {
    const folder = temporaryFolder();
    const stranger = spawn("sleep", ["600"], { detached: true });
    try {
      writeJson(join(folder, "run/server.json"), { pid: stranger.pid, identity: "an earlier boot/1234" });
      const servers = new Servers(folder);
      assert.equal(servers.isRunning("server"), false);
      await servers.stop();
      assert.equal(isAlive(stranger.pid), true);
    } finally {
      stranger.kill();
    }
  });

  it("report a server that dies with the end of its log", async () => {
    const servers = new Servers(temporaryFolder());
    servers.ensure("server", ["sh", "-c", "echo unknown flag; exit 1"]);
    const never = async () => false;
    await assert.rejects(servers.until(["server"], "it", never), /server has stopped.*server\.log:\n {2}unknown flag/);
  });

  it("get their arguments and input untouched, and report a failure with its output", async () => {
    assert.equal(await run(["printf", "%s|", "a b", "$HOME", "*", "'"]), "a b|$HOME|*|'|");
    assert.equal(await run(["cat"], { input: "é\n" }), "é\n");
    await assert.rejects(run(["sh", "-c", "echo why >&2; exit 3"]), /exited with 3:\n {2}why/);
    assert.equal((await start(["no-such-program"]).done).code, 127);
  });
});

describe("withLock", () => {
  it("waits for the holder, and gets the lock when that is killed", async () => {
    const lock = join(temporaryFolder(), "lock");
    const holder = await owner(`withLock("${lock}", () => {}, () => new Promise(() => console.log("held")))`);
    const events = [];
    const onWait = () => {
      events.push("waiting");
      holder.kill("SIGKILL");
    };
    await withLock(lock, onWait, async () => events.push("working"));
    assert.deepEqual(events, ["waiting", "working"]);
    assert.ok(existsSync(lock));
  });
});

describe("reservePort", () => {
  it("never gives a port twice, though nothing listens on it yet", async () => {
    // Without the claim, 400 draws from 12,000 would almost surely repeat.
    const ports = await Promise.all(Array.from({ length: 400 }, reservePort));
    assert.equal(new Set(ports).size, ports.length);
    const server = createServer().listen(ports[0], "127.0.0.1");
    await once(server, "listening");
    server.close();
  });
});
