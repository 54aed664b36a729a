/** An OpenStack control plane from Debian's packages, in a network namespace that has only loopback. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../../support/live";
import { Process } from "../../support/pod";

export const PYTHON = "/usr/bin/python3";
export const ADMIN_PASSWORD = "adm!n 'pä$s\" %41@:";
export const OWN_PASSWORD = "of-the-control-plane";
const START_SECONDS = 400;
const DATABASES = ["keystone", "placement", "nova_api", "nova", "nova_cell0"];

const url = (database) => `mysql+pymysql://nova:${OWN_PASSWORD}@127.0.0.1/${database}`;
const LOGIN = `auth_type = password
auth_url = http://127.0.0.1:5000/v3
username = nova
password = ${OWN_PASSWORD}
project_name = service
user_domain_name = Default
project_domain_name = Default`;

function files(folder) {
  const tls = (prefix) => `${prefix}.cacertfile = ${folder}/ca.crt
${prefix}.certfile = ${folder}/tls.crt
${prefix}.keyfile = ${folder}/tls.key
${prefix}.verify = verify_peer
${prefix}.fail_if_no_peer_cert = true`;
  const users = [
    { name: "admin", password: ADMIN_PASSWORD, tags: "administrator" },
    { name: "nova", password: OWN_PASSWORD, tags: "" },
  ];
  const permissions = [{ user: "nova", vhost: "nova", configure: ".*", write: ".*", read: ".*" }];
  return {
    "definitions.json": JSON.stringify({ users, vhosts: [{ name: "nova" }], permissions }),
    enabled_plugins: "[rabbitmq_management].",
    "rabbitmq.conf": `listeners.tcp.1 = 127.0.0.1:5672
listeners.ssl.1 = 127.0.0.1:5671
${tls("ssl_options")}
management.tcp.ip = 127.0.0.1
management.tcp.port = 15672
management.ssl.ip = 127.0.0.1
management.ssl.port = 15671
${tls("management.ssl")}
distribution.listener.interface = 127.0.0.1
load_definitions = ${folder}/definitions.json
`,
    "keystone.conf": `[database]
connection = ${url("keystone")}
[identity]
password_hash_rounds = 4
[fernet_tokens]
key_repository = ${folder}/fernet
[fernet_receipts]
key_repository = ${folder}/fernet
`,
    "placement.conf": `[placement_database]
connection = ${url("placement")}
sync_on_startup = true
[keystone_authtoken]
${LOGIN}
`,
    "nova.conf": `[DEFAULT]
transport_url = rabbit://nova:${OWN_PASSWORD}@127.0.0.1/nova
[api_database]
connection = ${url("nova_api")}
[database]
connection = ${url("nova")}
[placement]
${LOGIN}
`,
  };
}

export class Cloud {
  readonly netns = `flotilla-nova-${process.pid}`;
  readonly folder = temporaryFolder();
  broker: Process;
  private readonly processes: Process[] = [];

  /** Each program has a process namespace of its own, so that what it forks, such as epmd, ends with it. */
  spawn(argv: string[], env = {}) {
    const variables = Object.entries({ HOME: this.folder, LANG: "C.UTF-8", ...env }).map((pair) => pair.join("="));
    const isolated = ["nsenter", `--net=/run/netns/${this.netns}`, "unshare", "--pid", "--kill-child"];
    const started = new Process([...isolated, "env", `--chdir=${this.folder}`, ...variables, ...argv]);
    this.processes.push(started);
    return started;
  }

  async run(argv: string[]) {
    const { status, stdout, output } = await this.spawn(argv).exited;
    assert.equal(status, 0, `${argv[0]}: ${output}`);
    return stdout;
  }

  read(file: string) {
    return readFileSync(join(this.folder, file), "utf8");
  }

  async sql(statements: string) {
    const client = ["mariadb", "--no-defaults", `--socket=${this.folder}/mariadb.sock`, "--default-character-set=utf8"];
    return (await this.run([...client, "--batch", "--skip-column-names", "-e", statements])).trim().split("\n");
  }

  private async http(method, address, flags, body?) {
    const data = body ? ["--header", "Content-Type: application/json", "--data", JSON.stringify(body)] : [];
    return this.run(["curl", "--silent", "--fail-with-body", "--request", method, ...flags, ...data, address]);
  }

  async rabbit(method: string, path: string, body?) {
    const login = ["--user", `admin:${ADMIN_PASSWORD}`];
    return JSON.parse((await this.http(method, `http://127.0.0.1:15672/api/${path}`, login, body)) || "{}");
  }

  async keystone(method: string, path: string, body?) {
    const domain = { name: "Default" };
    const identity = { methods: ["password"], password: { user: { name: "admin", domain, password: ADMIN_PASSWORD } } };
    const auth = { identity, scope: { project: { name: "admin", domain } } };
    const base = "http://127.0.0.1:5000/v3";
    const [, token] = /^x-subject-token: (\S+)/im.exec(
      await this.http("POST", `${base}/auth/tokens`, ["-i"], { auth }),
    );
    return JSON.parse(
      (await this.http(method, `${base}/${path}`, ["--header", `X-Auth-Token: ${token}`], body)) || "{}",
    );
  }

  /** Makes an account in all three backends, as somebody else would. In the database it needs a client certificate. */
  async addAccount(name: string, password: string) {
    const literal = `'${password.replace(/['\\]/g, "\\$&")}'`;
    await this.sql(
      `CREATE USER '${name}' IDENTIFIED BY ${literal} REQUIRE X509; GRANT ALL ON \`nova%\`.* TO '${name}'`,
    );
    await this.rabbit("PUT", `users/${name}`, { password, tags: "" });
    await this.rabbit("PUT", `permissions/nova/${name}`, { configure: ".*", write: ".*", read: ".*" });
    await this.addKeystoneUser(name, password);
  }

  private async addKeystoneUser(name, password) {
    const { user } = await this.keystone("POST", "users", { user: { name, password, domain_id: "default" } });
    const [project] = (await this.keystone("GET", "projects?name=service")).projects;
    const [role] = (await this.keystone("GET", "roles?name=admin")).roles;
    await this.keystone("PUT", `projects/${project.id}/users/${user.id}/roles/${role.id}`);
  }

  /** A virtual host as today's OpenStack-Helm leaves it. Gives the variables that lead a conductor there. */
  async addDurableVhost(name: string) {
    await this.rabbit("PUT", `vhosts/${name}`);
    for (const each of ["admin", "nova"])
      await this.rabbit("PUT", `permissions/${name}/${each}`, { configure: ".*", write: ".*", read: ".*" });
    await this.rabbit("PUT", `exchanges/${name}/nova`, { type: "topic", durable: true });
    await this.rabbit("PUT", `exchanges/${name}/scheduler_fanout`, {
      type: "fanout",
      durable: true,
      auto_delete: true,
    });
    await this.rabbit("PUT", `queues/${name}/scheduler`, { durable: true });
    return { OS_DEFAULT__TRANSPORT_URL: `rabbit://nova:${OWN_PASSWORD}@127.0.0.1/${name}` };
  }

  async users() {
    return {
      database: await this.sql("SELECT User FROM mysql.user"),
      messaging: (await this.rabbit("GET", "users")).map(({ name }) => name),
      placement: (await this.keystone("GET", "users")).users.map(({ name }) => name),
    };
  }

  /** Asks for a host again and again, and prints "placed on HOST" or "failed: ..." each time. */
  conductor(env = {}) {
    return this.spawn([PYTHON, join(__dirname, "control_plane.py"), "schedule"], env);
  }

  async start() {
    execFileSync("ip", ["netns", "add", this.netns]);
    process.once("exit", () => execFileSync("ip", ["netns", "delete", this.netns]));
    await this.run(["ip", "link", "set", "lo", "up"]);
    for (const [name, text] of Object.entries(files(this.folder))) writeFileSync(join(this.folder, name), text);
    await this.makeCertificates();
    await Promise.all([this.startBroker(), this.startDatabase().then(() => this.startApis())]);
    await this.run([PYTHON, join(__dirname, "control_plane.py"), "set-up"]);
  }

  async stop() {
    await Promise.all(this.processes.map((each) => each.stop()));
  }

  /** One certificate serves every server and the client. `other-ca.crt` signed nothing. */
  private async makeCertificates() {
    const make = (name, ...flags) => {
      const output = ["-keyout", `${name}.key`, "-out", `${name}.crt`, "-subj", `/CN=${name}`];
      return this.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", ...output, ...flags]);
    };
    await Promise.all([make("ca"), make("other-ca")]);
    const extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"];
    await make("tls", "-CA", "ca.crt", "-CAkey", "ca.key", ...extensions);
  }

  private async startDatabase() {
    const flags = ["--no-defaults", "--user=root", `--datadir=${this.folder}/mariadb`, "--innodb-use-native-aio=0"];
    await this.run(["mariadb-install-db", ...flags, "--skip-test-db", "--skip-name-resolve"]);
    const server = this.spawn([
      "mariadbd",
      ...flags,
      "--bind-address=127.0.0.1",
      "--skip-name-resolve",
      "--debug-no-sync",
      "--innodb-flush-method=nosync",
      `--socket=${this.folder}/mariadb.sock`,
      `--ssl-ca=${this.folder}/ca.crt`,
      `--ssl-cert=${this.folder}/tls.crt`,
      `--ssl-key=${this.folder}/tls.key`,
    ]);
    await server.waitFor(/ready for connections/, START_SECONDS);
    await this.sql(`${DATABASES.map((name) => `CREATE DATABASE ${name} CHARACTER SET utf8;`).join("")}
      GRANT ALL ON *.* TO nova IDENTIFIED BY '${OWN_PASSWORD}';
      GRANT ALL ON *.* TO admin IDENTIFIED BY '${ADMIN_PASSWORD.replaceAll("'", "''")}' WITH GRANT OPTION`);
  }

  private async startBroker() {
    this.broker = this.spawn(["/usr/lib/rabbitmq/bin/rabbitmq-server"], {
      ERL_EPMD_ADDRESS: "127.0.0.1",
      RABBITMQ_NODENAME: "rabbit@localhost",
      RABBITMQ_CONF_ENV_FILE: "/dev/null",
      RABBITMQ_CONFIG_FILE: join(this.folder, "rabbitmq.conf"),
      RABBITMQ_ENABLED_PLUGINS_FILE: join(this.folder, "enabled_plugins"),
      RABBITMQ_MNESIA_BASE: join(this.folder, "rabbitmq"),
      RABBITMQ_LOG_BASE: join(this.folder, "rabbitmq"),
      RABBITMQ_LOGS: "-",
      RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: "+S 1 +sbwt none +sbwtdcpu none +sbwtdio none",
    });
    await this.broker.waitFor(/Server startup complete/, START_SECONDS);
  }

  private async startApis() {
    const manage = (...args) => this.run(["keystone-manage", "--config-file=keystone.conf", ...args]);
    await Promise.all([manage("db_sync"), manage("fernet_setup", "--keystone-user=root", "--keystone-group=root")]);
    const addresses = ["public", "internal"].map((kind) => `--bootstrap-${kind}-url=http://127.0.0.1:5000/v3`);
    await manage("bootstrap", `--bootstrap-password=${ADMIN_PASSWORD}`, ...addresses);
    const env = { OS_KEYSTONE_CONFIG_DIR: this.folder, OS_PLACEMENT_CONFIG_DIR: this.folder };
    const serve = (name, port) =>
      this.spawn([PYTHON, join(__dirname, "serve_apis.py"), name, port], env).waitFor(/^serving/m, START_SECONDS);
    await Promise.all([serve("keystone", "5000"), serve("placement", "8778")]);
    await this.keystone("POST", "projects", { project: { name: "service", domain_id: "default" } });
    await this.addKeystoneUser("nova", OWN_PASSWORD);
    const { service } = await this.keystone("POST", "services", { service: { type: "placement" } });
    const endpoint = { service_id: service.id, interface: "internal", url: "http://127.0.0.1:8778" };
    await this.keystone("POST", "endpoints", { endpoint });
  }
}
