import type { ErrorCode } from "../error-codes";
import type { Path } from "../paths";

/** Why a patch cannot be applied to one object. It quotes none of the object's values. */
export class PatchFailure extends Error {
  /** `path` starts at the patch's `merge` or `json`, and `reason` completes "This does not apply to X: ". */
  constructor(
    readonly code: ErrorCode,
    readonly path: Path,
    readonly reason: string,
    readonly fix: string,
  ) {
    super(reason);
  }
}
