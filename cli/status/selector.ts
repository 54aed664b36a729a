export interface LabelSelector {
  readonly matchLabels?: Readonly<Record<string, string>>;
  readonly matchExpressions?: readonly {
    readonly key: string;
    readonly operator: string;
    readonly values?: readonly string[];
  }[];
}

/** The query for the objects that a workload's selector matches. */
export function withSelector({ matchLabels = {}, matchExpressions = [] }: LabelSelector): Record<string, string> {
  const expressions = matchExpressions.map(({ key, operator, values = [] }) => {
    if (operator === "Exists") return key;
    return operator === "DoesNotExist" ? `!${key}` : `${key} ${operator.toLowerCase()} (${values.join()})`;
  });
  return { labelSelector: [...Object.entries(matchLabels).map((label) => label.join("=")), ...expressions].join() };
}
