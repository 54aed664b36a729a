/** What stands in for the three images: Debian's ejabberd and Redis, and the agents' Python with the real SPADE. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../../sandbox/system/processes";
import { folderOf, programOf, type Tool } from "../../../sandbox/tools/cache";
import { condaTool } from "../../../sandbox/tools/conda";

const REQUIREMENTS = join(__dirname, "requirements.txt");
const SITE_PACKAGES = "lib/python3.10/site-packages";

/** The agents' images have 3.10, and SPADE 3 does not run on Debian's 3.11. */
const python = condaTool("python", ["python=3.10.22"]);

export const spade: Tool = {
  name: "spade",
  inputs: [...python.inputs, readFileSync(REQUIREMENTS, "utf8")],
  seconds: 60,
  madeFrom: [python],
  async install(folder, signal) {
    await run([programOf(python), "-m", "venv", folder], { signal });
    await run([join(folder, "bin", "pip"), "install", "--no-deps", "--requirement", REQUIREMENTS], { signal });
  },
};

const RESOLVER = { "/etc/resolv.conf": "nameserver 127.0.0.1\n" };

export const AGENT_IMAGE = {
  env: { PATH: "/opt/python/bin:/usr/bin:/bin", PYTHONPATH: "/workdir" },
  mounts: { "/opt/python": folderOf(python), [`/opt/python/${SITE_PACKAGES}`]: join(folderOf(spade), SITE_PACKAGES) },
  files: {
    ...RESOLVER,
    "/workdir/main.py": readFileSync(join(__dirname, "stand_in.py"), "utf8"),
    "/workdir/login.py": readFileSync(join(__dirname, "login.py"), "utf8"),
  },
};

/** The official image's user, and the folders that its `ejabberdctl` assumes. */
export const EJABBERD_IMAGE = {
  workingDir: "/opt/ejabberd",
  files: {
    ...RESOLVER,
    "/etc/passwd": "root:x:0:0::/root:/bin/sh\nejabberd:x:9000:9000::/opt/ejabberd:/sbin/nologin\n",
    "/opt/ejabberd/conf/inetrc": '{lookup, ["file", "native"]}.\n',
    "/usr/local/bin/ejabberdctl": `#!/bin/sh
export CONFIG_DIR=/opt/ejabberd/conf LOGS_DIR=/opt/ejabberd/logs SPOOL_DIR=/opt/ejabberd/database
exec /usr/sbin/ejabberdctl "$@"
`,
  },
};
