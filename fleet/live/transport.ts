import { once, setMaxListeners } from "node:events";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type Connection, connectionTo } from "./connection";
import { ConnectionError, failureOf, timedOut } from "./failures";

export interface Request {
  readonly method?: string;
  readonly query?: Record<string, string>;
  readonly accept?: string;
  readonly contentType?: string;
  readonly body?: unknown;
}

export interface Response {
  readonly status: number;
  readonly headers: IncomingMessage["headersDistinct"];
  readonly body: string;
}

/** As in kubectl, for an answer that says when to come back. */
const MOST_RETRIES = 10;
/** In seconds, for a failed read that does not say. */
const PAUSES = [0.25, 0.5, 1];

/** Seconds to wait before the next try, or nothing if there is to be none. */
function pauseAfter(outcome: Response | NodeJS.ErrnoException, isRead: boolean, retries: number): number | undefined {
  const ownPause = isRead ? PAUSES[retries] : undefined;
  if (outcome instanceof Error) return outcome.code === "ECONNRESET" ? ownPause : undefined;
  if (outcome.status !== 429 && outcome.status < 500) return undefined;
  const asked = Number.parseInt(outcome.headers["retry-after"]?.[0] ?? "", 10);
  return asked >= 0 && retries < MOST_RETRIES ? asked : ownPause;
}

/** Sends requests to one API server, with retries and a time limit. */
export class Transport {
  private connection: Promise<Connection> | undefined;
  private readonly closed = new AbortController();

  constructor(
    private readonly kubeconfig: string,
    private readonly timeoutSeconds: number,
  ) {
    setMaxListeners(0, this.closed.signal);
  }

  /** Throws a `ConnectionError` if no answer comes. */
  async send(path: string, request: Request): Promise<Response> {
    const connection = await this.connect();
    let waited = 0;
    for (let retries = 0; ; retries++) {
      const outcome = await this.sendOnce(connection, path, request).catch((cause: NodeJS.ErrnoException) => cause);
      const pause = pauseAfter(outcome, (request.method ?? "GET") === "GET", retries);
      waited += pause ?? 0;
      if (pause !== undefined && waited <= this.timeoutSeconds) {
        await sleep(pause * 1000, undefined, { signal: this.closed.signal });
        continue;
      }
      if (!(outcome instanceof Error)) return outcome;
      throw outcome instanceof ConnectionError ? outcome : failureOf(outcome, connection.route);
    }
  }

  /** Ends the requests that are under way, each of which would otherwise wait for its own time limit. */
  close(): void {
    this.closed.abort();
  }

  private async connect(): Promise<Connection> {
    const last = this.connection;
    const isStale = last === undefined || (await last).expires <= Date.now();
    if (isStale && this.connection === last) this.connection = connectionTo(this.kubeconfig, this.timeoutSeconds);
    return this.connection as Promise<Connection>;
  }

  private async sendOnce({ server, options, route }: Connection, path: string, request: Request): Promise<Response> {
    const { method, query, accept = "application/json", contentType = "application/json", body } = request;
    const url = `${server}${path}${query ? `?${new URLSearchParams(query)}` : ""}`;
    const headers = { ...options.headers, accept, "content-type": contentType };
    const send = server.startsWith("http:") ? httpRequest : httpsRequest;
    const outgoing = send(url, { ...options, method, headers, signal: this.closed.signal });
    const failed = new Promise<never>((_, reject) => outgoing.on("error", reject));
    outgoing.on("timeout", () => outgoing.destroy(timedOut(this.timeoutSeconds, route)));
    outgoing.end(body === undefined ? undefined : JSON.stringify(body));
    const answered = once(outgoing, "response").then(async ([response]: IncomingMessage[]) => {
      const { statusCode = 0, headersDistinct } = response as IncomingMessage;
      return { status: statusCode, headers: headersDistinct, body: await text(response as IncomingMessage) };
    });
    return Promise.race([failed, answered]);
  }
}
