/** The keys of any entry that installs a chart. */
import { z } from "zod";
import { matching, refusal, scalarText } from "../../components/common";

const NUMBER = "(0|[1-9][0-9]*)";
const LABELS = "[0-9A-Za-z-]+(\\.[0-9A-Za-z-]+)*";

const version = matching(
  `v?${NUMBER}\\.${NUMBER}\\.${NUMBER}(-${LABELS})?(\\+${LABELS})?`,
  "one exact version",
  "Write all three parts, such as 1.19.1. With a range, a release would change while the stack stays the same.",
);

const repository = matching(
  "https?://[^\\s@]+",
  "a repository's address",
  "Write it as https://host/path. A password goes under login, and an oci:// address under chart.",
).refine((address) => URL.canParse(address), refusal("This is not a valid URL.", "Write it as https://host/path."));

const login = z.strictObject({
  user: scalarText(z.string().min(1)).describe("The user's name."),
  passwordFrom: z.string().min(1).describe("The entry of `flotilla:secrets` with the password or token."),
});

export const chartShape = {
  chart: z
    .string()
    .min(1)
    .describe(
      "An `oci://` address, a chart's name in `repository`, or a folder of the project such as `./charts/app`.",
    ),
  repository: repository.optional().describe("The address of the chart repository that has `chart`."),
  version: version.optional().describe("The chart's exact version. A folder has its own, in `Chart.yaml`."),
  login: login.optional().describe("For a private `repository`."),
  valueFiles: z
    .array(z.string())
    .default([])
    .describe("Values files, each as `{ fromFile: FILE }`. They are merged in order, beneath `values`."),
  values: z
    .union([z.record(z.string(), z.unknown()), z.string()])
    .default({})
    .describe("The chart's values, or `{ fromFile: FILE }`. `{ secret: NAME }` gives an entry of `flotilla:secrets`."),
};

export type ChartEntry = z.output<z.ZodObject<typeof chartShape>>;
