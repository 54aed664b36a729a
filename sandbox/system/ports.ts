import { randomInt } from "node:crypto";
import { createServer, type ListenOptions, type Server } from "node:net";
import { promisify } from "node:util";

// Below Linux's ephemeral range, in which an outgoing connection could take a port that we just probed.
const FIRST = 20_000;
const LAST = 32_000;

function listen(options: ListenOptions): Promise<Server | undefined> {
  return new Promise((resolve, reject) => {
    const server = createServer();
    server.once("error", (error: NodeJS.ErrnoException) =>
      error.code === "EADDRINUSE" ? resolve(undefined) : reject(error),
    );
    server.listen(options, () => resolve(server.unref()));
  });
}

/** Finds a free loopback port, which no other sandbox takes for as long as this process lives. */
export async function reservePort(): Promise<number> {
  for (;;) {
    const port = randomInt(FIRST, LAST);
    // An abstract socket is a name that the kernel gives to one process at a time.
    const claim = await listen({ path: `\0flotilla-port-${port}` });
    const probe = claim && (await listen({ host: "127.0.0.1", port }));
    if (probe) {
      await promisify(probe.close).call(probe);
      return port;
    }
    claim?.close();
  }
}
