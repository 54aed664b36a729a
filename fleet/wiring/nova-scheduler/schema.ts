export const clusterShape = {};
