export { Destructible, type DestructibleOptions, type IslandChanges, IslandMesh } from "./destructible.js";
export { Figure, type FigureOptions } from "./figure.js";
export { toMeshes } from "./geometry.js";
export { interiorMaterial } from "./interiors.js";
export { JointedLimb, type LimbBody } from "./limb.js";
export { mergeSkinned } from "./rig.js";
export { Piece, shatter, type ShatterOptions } from "./shatter.js";
export { SnowCover, SnowTerrain, Tracker } from "./snow.js";
