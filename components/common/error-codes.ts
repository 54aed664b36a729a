/** The kinds of error, by their code. A code is public API: scripts read it from `flotilla check --json`. */
export const ERRORS = {
  "unreadable-file": "A file is missing, or is not in the format that its place needs.",
  "unknown-key": "A key is misspelt, stands in the wrong place or no longer exists.",
  "missing-key": "A key is left out that is always needed, or that another setting needs.",
  "wrong-type": "A value is of the wrong kind, such as text in place of a number.",
  "invalid-value": "A value has the wrong format, is out of range or is not one of the choices.",
  "unknown-name": "A setting names something that the stack does not have, such as a node or a queue.",
  duplicate: "Two things have a name, an address or a role that only one can have.",
  conflict: "Two settings cannot both hold.",
  overlap: "Two address ranges overlap.",
  "no-effect": "A setting asks for something that would not happen.",
  "too-large": "Something is past a limit of Flotilla, Pulumi, Kubernetes or a deployed program.",
  "misplaced-secret": "A secret stands where others could read it, or where nothing decrypts it.",
  "image-too-old": "An image's version lacks something that Flotilla would use.",
  "cannot-start": "A container would not start, or its program would stop at once.",
  "no-route": "One part of the fleet could not reach another that it needs.",
  "no-access": "A cluster's kubeconfig or context cannot be used.",
  "wrong-cluster": "A context leads to another cluster than the one that is meant.",
  "unmet-requirement": "A cluster lacks something that the stack needs, or has it in a form that does not fit.",
  "foreign-object": "Somebody else owns an object or runs a program that the stack would deploy.",
  "would-lose": "The change would lose data or running work.",
} as const;

export type ErrorCode = keyof typeof ERRORS;
