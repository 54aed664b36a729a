/** What `adopt` would do so that the stack gets one of its Helm releases. */
export interface Takeover {
  readonly heading: string;
  /** What happens, now and in the next `pulumi up`. No value is shown. */
  readonly changes: readonly string[];
  /** Why it cannot be taken over, with the fix. */
  readonly obstacle?: string;
  carryOut(): Promise<void>;
}
