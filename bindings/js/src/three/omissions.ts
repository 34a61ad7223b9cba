// Finds lower levels of detail and collision proxies, by the core's rule.
import * as THREE from "three";
import { NONE } from "../mesh.js";
import { findOmissions } from "../omission.js";
import type { SceneNodeInput } from "../raw/generated-types.js";

function describeMesh({ geometry, material, matrixWorld }: THREE.Mesh): SceneNodeInput {
  if (!geometry.boundingBox) geometry.computeBoundingBox();
  const { min, max } = (geometry.boundingBox?.clone() ?? new THREE.Box3()).applyMatrix4(matrixWorld);
  // A loader gives a mesh without a material an unnamed one.
  const hasMaterial = [material].flat().some((one) => one.name !== "");
  return { hasMesh: true, hasMaterial, bounds: { min, max } };
}

/** Those of `meshes`, which are at and below `root`, that are no part of the model's surface. */
export function findOmitted(root: THREE.Object3D, meshes: THREE.Mesh[]): Set<THREE.Object3D> {
  if (meshes.length < 2) return new Set();
  const listed = new Set<THREE.Object3D>(meshes);
  const objects: THREE.Object3D[] = [];
  const nodes: SceneNodeInput[] = [];
  const visit = (object: THREE.Object3D, parent: number): void => {
    const index = objects.push(object) - 1;
    const levels = object === root ? undefined : (object.parent as Partial<THREE.LOD>).levels;
    const isLowerLevel = levels?.slice(1).some((level) => level.object === object);
    nodes.push({
      // GLTFLoader takes punctuation out of a name, and keeps the original here.
      name: String(object.userData.name ?? object.name),
      parent,
      ...(isLowerLevel && { omission: "lod" as const }),
      ...(listed.has(object) && describeMesh(object as THREE.Mesh)),
    });
    for (const child of object.children) visit(child, index);
  };
  visit(root, NONE);
  const omissions = findOmissions(nodes);
  return new Set(objects.filter((object, i) => omissions[i] !== "none" && listed.has(object)));
}
