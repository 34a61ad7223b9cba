// Cracks as dark quads on a piece.
import * as THREE from "three";
import type { Cracks } from "../cracks.js";

const QUAD = [0, 1, 2, 0, 2, 3];

/** The geometry of some `edges` of the cracks. `offsetOf` gives the place of a chunk's centre in it. */
export function crackGeometry(
  cracks: Cracks,
  edges: number[],
  offsetOf: (chunk: number) => number[],
): THREE.BufferGeometry {
  const [positions, normals] = [new Float32Array(12 * edges.length), new Float32Array(12 * edges.length)];
  const indices = new Uint32Array(QUAD.length * edges.length);
  edges.forEach((edge, i) => {
    const offset = offsetOf(cracks.chunks[edge]);
    for (let k = 0; k < 12; k++) {
      positions[12 * i + k] = cracks.corners[12 * edge + k] + offset[k % 3];
      normals[12 * i + k] = cracks.normals[3 * edge + (k % 3)];
    }
    QUAD.forEach((corner, k) => (indices[QUAD.length * i + k] = 4 * i + corner));
  });
  return new THREE.BufferGeometry()
    .setAttribute("position", new THREE.BufferAttribute(positions, 3))
    .setAttribute("normal", new THREE.BufferAttribute(normals, 3))
    .setIndex(new THREE.BufferAttribute(indices, 1));
}

/** Pulled forward a little, since from afar the depth buffer cannot tell a crack from the surface under it. */
export function crackMaterial([red, green, blue]: number[]): THREE.Material {
  const offset = { polygonOffset: true, polygonOffsetFactor: -1, polygonOffsetUnits: -1 };
  return new THREE.MeshLambertMaterial({ color: new THREE.Color(red, green, blue), ...offset });
}
