export const clusterShape = {};
export const nodeShape = {};
