export const stackShape = {};
export const clusterShape = {};
