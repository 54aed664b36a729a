import { warningFrom } from "../components/common";

/** The warnings of the fleet itself, whichever components it has. */
export const FLEET_WARNINGS = {
  "blank-value": "A key has nothing after its colon, so it sets nothing.",
  "declares-nothing": "A cluster, a node or a component is empty or null, and there is nothing for it to remove.",
  "unread-key": "A key stands where Flotilla does not read it.",
  "misplaced-cluster": "Something that looks like a cluster stands outside `flotilla:clusters`.",
  "faulty-unused-profile": "A profile that no cluster uses has a fault.",
  "placeholder-not-filled": "A cluster without `vars` has a placeholder for one.",
  "stack-too-large": "One Pulumi stack has more than 25 clusters.",
  "conflict-marker": "A file holds one of git's conflict markers.",
  "yaml-directive": "A file has a YAML directive, which changes nothing.",
  "ambiguous-path": "Under `stackConfigDir`, a relative path also leads to a file in the project's folder.",
  "config-nearly-full": "A file's config is near or past the size that Pulumi can hand to a program.",
  "esc-not-seen": "The stack uses Pulumi ESC, whose values and secrets the offline commands cannot see.",
  "no-node-matches": "A workload can run on no declared node or pool.",
  "label-never-found":
    "A pod or a flavor selects a hardware label that the stack's Node Feature Discovery does not set.",
  "login-unused": "No image of the stack comes from a registry that has a login.",
  "object-declared-twice": "Two components declare the same object.",
  "patch-unknown-field": "A patch adds a field that Flotilla does not know of a built-in kind.",
  "may-come-later": "A cluster lacks what one of your objects needs, and a chart or a controller may still bring it.",
  "program-runs-twice": "A DaemonSet of somebody else runs a program that the stack also deploys.",
  "cluster-not-retired": "A cluster has left the stack without being retired first.",
  "cluster-not-seen": "The preflight could not check a cluster. Accepting this does not let a run write to it.",
} as const;

export const warning = warningFrom(FLEET_WARNINGS);
