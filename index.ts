import { checkClusters, FLEET_NAME, Fleet, type FleetOutputs, readStack } from "./fleet";

export = async (): Promise<FleetOutputs> => {
  // Each of these two throws with every problem that it finds, before anything can change.
  const plan = await readStack();
  const args = await checkClusters(plan);

  return new Fleet(FLEET_NAME, args).outputs;
};
