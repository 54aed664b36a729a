import { checkClusters, FLEET_NAME, Fleet, type FleetOutputs, readStack } from "flotilla/fleet";

// Add what you need in the stack file, or as a feature. A resource made here is not checked, and review cannot see it.
export = async (): Promise<FleetOutputs> => {
  const args = await checkClusters(await readStack());
  return new Fleet(FLEET_NAME, args).outputs;
};
