import { ERRORS, isFloating, sortedEntries } from "../../components/common";
import { allWarnings } from "../../fleet/accept";
import { BUILT_IN } from "../../fleet/stack/schema";
import { keySections, type Section } from "./keys";
import { code, link, table } from "./markdown";
import { requirementTables } from "./requirements";

const INTRO = `<!-- Written by \`npm run generate\`. To change it, change the schemas. -->
# Reference

Every key of a stack file, what each component requires of its cluster, every image and every problem code.
[The stack file](stack-file.md) says how files, profiles and secrets work.

In a key, \`NAME\` stands for a name that you choose, and \`[]\` for an entry of a list. A required key is required only
where the map that holds it is given, and may come from any file or profile.`;

const REQUIREMENTS = `The preflight looks for these before anything changes, and prints the command that mends each. The sandbox provides them.
They follow from the settings: the names here are those of [this fleet](../scripts/reference/requirements.yaml).
It also looks for each declared node, and for each Secret, ConfigMap and class that a pod names.`;

function images(): string {
  const rows = Object.entries(BUILT_IN.images).map(([name, image]) => [
    code(name),
    code(image.repository),
    `${code(image.tag)}${isFloating({}, name, image) ? " (moves: pin it with `digest`)" : ""}`,
  ]);
  const intro = "Change one under `images.overrides.NAME`. `flotilla images` prints those that a stack uses.";
  return `${intro}\n\n${table(["Name", "Repository", "Tag"], rows)}`;
}

function codeTable(intro: string, meanings: Readonly<Record<string, string>>): string {
  const rows = sortedEntries(meanings).map(([name, meaning]) => [code(name), meaning]);
  return `${intro}\n\n${table(["Code", "Means"], rows)}`;
}

export function referencePage(): string {
  const sections: Section[] = [
    ...keySections(),
    { heading: "Requirements", body: `${REQUIREMENTS}\n\n${requirementTables()}` },
    { heading: "Images", body: images() },
    {
      heading: "Errors",
      body: codeTable("An error stops the run before anything changes. Its code is its kind.", ERRORS),
    },
    {
      heading: "Warnings",
      body: codeTable(
        "A warning stops nothing. [`accept`](stack-file.md#warnings) silences one by its code.",
        allWarnings(BUILT_IN),
      ),
    },
  ];
  const contents = sections.map(({ heading }) => link(heading, heading)).join(" · ");
  return `${[INTRO, contents, ...sections.map(({ heading, body }) => `## ${heading}\n\n${body}`)].join("\n\n")}\n`;
}
