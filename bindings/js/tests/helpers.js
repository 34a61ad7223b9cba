// Models with known measures, and measures that owe nothing to Sunder.
import assert from "node:assert/strict";
import { init } from "sunder";
import * as THREE from "three";

// These tests must pass without the characters' module.
await init(/(fracture|omissions|snow)\.test\.js$/.test(process.argv[1]) ? { characters: false } : {});

export const at = (x, y, z) => new THREE.Vector3(x, y, z);
export const range = (count) => Array.from({ length: count }, (_, i) => i);
export const sum = (values) => values.reduce((total, value) => total + value, 0);

export function near(actual, expected, tolerance = 1e-4) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

export function meshOf(geometry) {
  return { positions: geometry.attributes.position.array, indices: geometry.index?.array };
}

/** It stands on the origin. */
export const box = (x, y, z) => meshOf(new THREE.BoxGeometry(x, y, z).translate(0, y / 2, 0));

/** By the divergence theorem, about a far point, so that a missing face shows. */
export function volumeOf({ positions, indices }) {
  const corner = (i) => at(3, 5, 7).add(at().fromArray(positions, 3 * indices[i]));
  return sum(range(indices.length / 3).map((t) => corner(3 * t).dot(corner(3 * t + 1).cross(corner(3 * t + 2))) / 6));
}

/** The vertices of a three.js mesh where three.js would draw them. */
export function drawn(mesh) {
  mesh.updateMatrixWorld(true);
  const points = range(mesh.geometry.attributes.position.count).map((i) =>
    mesh.localToWorld(mesh.getVertexPosition(i, at())),
  );
  const { index } = mesh.geometry;
  const bounds = new THREE.Box3().setFromPoints(Array.from(index.array, (i) => points[i]));
  return {
    points,
    bounds,
    volume: volumeOf({ positions: points.flatMap((point) => [...point]), indices: index.array }),
  };
}

/** A column of `width` by 3 by `width` metres on the bones "low", "middle" and "high", each a metre long. */
export function column(width = 0.4, material = new THREE.MeshStandardMaterial()) {
  const geometry = new THREE.BoxGeometry(width, 3, width, 2, 24, 2).translate(0, 1.5, 0);
  const heights = range(geometry.attributes.position.count).map((i) => geometry.attributes.position.getY(i));
  const first = (pick) => heights.flatMap((y) => [pick(y), 0, 0, 0]);
  geometry.setAttribute(
    "skinIndex",
    new THREE.Uint16BufferAttribute(
      first((y) => Math.min(2, Math.floor(y))),
      4,
    ),
  );
  geometry.setAttribute(
    "skinWeight",
    new THREE.Float32BufferAttribute(
      first(() => 1),
      4,
    ),
  );
  const mesh = new THREE.SkinnedMesh(geometry, material);
  const bones = ["low", "middle", "high"].map((name) => Object.assign(new THREE.Bone(), { name }));
  bones.forEach((bone, i) => (bones[i - 1] ?? mesh).add(bone.translateY(i && 1)));
  mesh.bind(new THREE.Skeleton(bones));
  return mesh;
}
