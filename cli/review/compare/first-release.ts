import { type Traits, valueAt } from "../../../components/common";
import type { RecordedResource } from "../../../fleet/recording/recording";

/** Release 0.1.0 wrote no traits into its recordings or its state. Of the old side, a review needs only the rotations. */
function impliedTraits({ inputs }: RecordedResource): Traits | undefined {
  const { credential, generation } = (inputs.keepers ?? {}) as Record<string, string>;
  if (credential) return { rotation: { credential, generation: Number(generation) } };
  const [, token] = /^flotilla-multikueue-token-(\d+)$/.exec(String(valueAt(inputs, ["metadata", "name"]))) ?? [];
  return token ? { rotation: { credential: "multikueue", generation: Number(token) } } : undefined;
}

export function withStoredTraits(resource: RecordedResource, stored = resource.traits): RecordedResource {
  const traits = stored ?? impliedTraits(resource);
  return traits ? { ...resource, traits } : resource;
}
