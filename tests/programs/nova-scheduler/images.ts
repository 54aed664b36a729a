/** What stands in for Nova's image: Debian's Nova, alone or with the messaging library of a later release. */
import { chmodSync } from "node:fs";
import { run } from "../../../sandbox/system/processes";
import { folderOf, type Tool } from "../../../sandbox/tools/cache";
import { temporaryFolder } from "../../support/live";
import { PYTHON } from "./cloud";

/**
 * The library of OpenStack 2025.1, and the one need of it that Debian does not meet. Debian's 14.0.3 has neither
 * `rabbit_transient_quorum_queue` nor `use_queue_manager`.
 */
const PACKAGES = ["oslo.messaging==16.1.0", "oslo.context==5.3.0"];

export const newerMessaging: Tool = {
  name: "oslo-messaging",
  inputs: PACKAGES,
  seconds: 10,
  async install(folder, signal) {
    await run([PYTHON, "-m", "pip", "install", "--no-deps", "--target", folder, ...PACKAGES], { signal });
  },
};

export const NEWER_LIBRARY = folderOf(newerMessaging);

/** One for all pods, which would otherwise each compile Nova. */
const bytecode = temporaryFolder();
chmodSync(bytecode, 0o777);

/** Debian's python3-nova has the program, but not its launcher. A runtime gives it a process group of its own. */
const LAUNCHER = `#!${PYTHON}
import os
os.setsid()
from nova.cmd.scheduler import main
main()
`;

export const IMAGE = {
  env: { PATH: "/opt/bin:/usr/bin" },
  files: { "/opt/bin/nova-scheduler": LAUNCHER },
  mounts: { "/tmp/pycache": bytecode },
};

const sharedMemory = temporaryFolder();
chmodSync(sharedMemory, 0o777);

export const NEWER_IMAGE = {
  ...IMAGE,
  env: { ...IMAGE.env, PYTHONPATH: "/opt/newer" },
  mounts: { ...IMAGE.mounts, "/opt/newer": NEWER_LIBRARY, "/dev/shm": sharedMemory },
};
