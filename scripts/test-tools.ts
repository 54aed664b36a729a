import { installTools, logToStderr, type Tool } from "../sandbox/tools/cache";
import { kubernetes, kwok } from "../sandbox/tools/kubernetes";
import { choosePulumi } from "../sandbox/tools/pulumi";

/** Installs what every sandbox needs, and `more`. Beforehand, so that no test's time limit runs while a compiler does. */
export async function installSandbox(more: readonly Tool[]): Promise<void> {
  const pulumi = await choosePulumi(logToStderr);
  await installTools([...pulumi.tools, kubernetes, kwok, ...more]);
}
