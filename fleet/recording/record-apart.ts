import { once } from "node:events";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { recordStack } from "./record-stack";
import type { Recording } from "./recording";

/** Records in a thread of its own, because mocks would take the running program's connection to the engine. */
export const recordApart: typeof recordStack = async (...recordArgs) => {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("PULUMI_")));
  // A worker does not inherit the hook that loads TypeScript.
  const load = [require.resolve("tsx/cjs"), __filename].map((file) => `require(${JSON.stringify(file)});`).join("");
  const worker = new Worker(load, { eval: true, env, workerData: { recordArgs } });
  const [recording] = await once(worker, "message");
  await worker.terminate();
  return recording as Recording;
};

if (!isMainThread && workerData?.recordArgs) {
  void recordStack(...(workerData.recordArgs as Parameters<typeof recordStack>)).then((recording) =>
    parentPort?.postMessage(recording),
  );
}
