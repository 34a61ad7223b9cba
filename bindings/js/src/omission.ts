import type { Omission, SceneNodeInput } from "./raw/generated-types.js";
import * as c from "./raw/generated.js";

const OMISSIONS: Omission[] = ["none", "lod", "proxy", "hidden"];

/** Whether each node of a scene is a lower level of detail, a collision proxy or hidden. Parents come first. */
export function findOmissions(nodes: SceneNodeInput[]): Omission[] {
  const omissions = new Uint32Array(nodes.length);
  c.findOmissions(nodes, omissions);
  return Array.from(omissions, (omission) => OMISSIONS[omission]);
}
