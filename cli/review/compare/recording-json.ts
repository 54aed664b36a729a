import { z } from "zod";
import {
  formatPath,
  isPlainObject,
  type Path,
  type PlainObject,
  type Traits,
  UserError,
  valueAt,
} from "../../../components/common";
import { RECORDING_VERSION, type Recording } from "../../../fleet/recording/recording";
import { withStoredTraits } from "./first-release";

const paths = z.array(z.string()).optional();
const flag = z.boolean().optional();

/** Keys that it does not know are dropped, so a later writer may add some without a new version. */
const recordingSchema = z.object({
  version: z.literal(RECORDING_VERSION),
  stack: z.string(),
  clusters: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      role: z.enum(["hub", "spoke"]),
      context: z.string(),
      wave: z.number().optional(),
      group: z.string().optional(),
      mayNeedMesh: flag,
    }),
  ),
  program: z.object({ custom: z.boolean(), parts: z.record(z.string(), z.string()) }).optional(),
  resources: z.array(
    z.object({
      type: z.string(),
      name: z.string(),
      parent: z.string().optional(),
      inputs: z.custom<PlainObject>(isPlainObject),
      options: z.object({
        dependsOn: z.array(z.string()),
        retainOnDelete: flag,
        protect: flag,
        replaceOnChanges: paths,
        ignoreChanges: paths,
        deleteBeforeReplace: flag,
        aliases: z.array(z.object({ type: z.string().optional(), name: z.string().optional() })).optional(),
      }),
      traits: z.custom<Traits>(isPlainObject).optional(),
    }),
  ),
});

/** Reads what `flotilla record` printed, in this version or another. `source` says where it came from. */
export function parseRecording(text: string, source: string): Recording {
  const unreadable = (cause: string): UserError =>
    new UserError(`${source} is not a recording: ${cause}.\n  Make one with: flotilla record > FILE.json`);
  let data: unknown;
  try {
    data = JSON.parse(text.trimStart());
  } catch {
    // The parser's own message quotes the text.
    throw unreadable("it is not JSON in UTF-8");
  }
  const version = valueAt(data, ["version"]);
  if (typeof version === "number" && version > RECORDING_VERSION) {
    const cause = `${source} is a recording of version ${version}, and this Flotilla reads up to ${RECORDING_VERSION}.`;
    throw new UserError(`${cause}\n  Merge the newer Flotilla into this branch.`);
  }
  const result = recordingSchema.safeParse(data);
  if (result.success) return { ...result.data, resources: result.data.resources.map((each) => withStoredTraits(each)) };
  throw unreadable(
    `${formatPath((result.error.issues[0]?.path ?? []) as Path) || "its top level"} is missing or wrong`,
  );
}
