import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Servers } from "../system/servers";
import { programOf } from "../tools/cache";
import { kubernetes } from "../tools/kubernetes";

export const ETCD = "etcd";

// etcd has no authentication, so it listens on Unix sockets in the sandbox's private folder, where every server
// starts. It requires the form host:port, and uses that as the socket's file name.
const SOCKET = "etcd:1";
const PEER_URL = "unix://etcd:2";
export const ETCD_URL = `unix://${SOCKET}`;

/** One etcd serves all clusters, each under its own prefix. */
export async function startEtcd(servers: Servers, folder: string): Promise<void> {
  servers.ensure(ETCD, [
    programOf(kubernetes, "etcd"),
    "--data-dir=etcd",
    `--listen-client-urls=${ETCD_URL}`,
    `--advertise-client-urls=${ETCD_URL}`,
    `--listen-peer-urls=${PEER_URL}`,
    `--initial-advertise-peer-urls=${PEER_URL}`,
    `--initial-cluster=default=${PEER_URL}`,
    "--enable-grpc-gateway=false",
    "--unsafe-no-fsync",
    "--logger=zap",
    "--log-level=error",
  ]);
  await servers.until([ETCD], ETCD, async () => existsSync(join(folder, SOCKET)));
}
