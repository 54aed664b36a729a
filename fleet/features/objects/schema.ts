import { z } from "zod";
import { dnsLabel, refusal } from "../../../components/common";
import type { ClusterWith, StackWith } from "../../model";
import { ManifestFile } from "../../stack/manifest-file";

/** Users write a path. By the time of parsing, the file has been read. */
const manifestFile = z
  .any()
  .refine((value) => value instanceof ManifestFile, refusal("This must be a file's path.", "Write it as text."))
  .meta({ type: "string" }) as z.ZodType<ManifestFile>;

const entry = z.looseObject({
  apiVersion: z.string().optional().describe("Of an inline manifest, whose other fields stand beside it."),
  kind: z.string().optional().describe("Of an inline manifest."),
  fromFile: manifestFile.optional().describe("A YAML or JSON file of manifests, in place of an inline one."),
  after: z.array(z.string()).optional().describe("The entries of `objects` or `charts` that must be ready first."),
});

export const keys = {
  cluster: {
    objects: z
      .record(dnsLabel, entry)
      .optional()
      .describe("Kubernetes objects of your own, by a name that you choose."),
  },
};

export type Entry = z.output<typeof entry>;
export type Cluster = ClusterWith<typeof keys>;
export type Stack = StackWith<typeof keys>;
