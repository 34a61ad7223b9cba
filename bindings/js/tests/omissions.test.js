import assert from "node:assert/strict";
import { test } from "node:test";
import { findOmissions } from "sunder";
import { toMeshes } from "sunder/three";
import * as THREE from "three";
import "./helpers.js";

const cube = (name, size) => Object.assign(new THREE.Mesh(new THREE.BoxGeometry(size, size, size)), { name });
const sizesOf = (model) => toMeshes(model).map(({ positions }) => 2 * Math.max(...positions));

test("names tell levels of detail and collision proxies", () => {
  const nodes = ["Rock_LOD0", "Rock_LOD1", "UCX_Rock"].map((name) => ({ name, hasMesh: true }));
  assert.deepEqual(findOmissions(nodes), ["none", "lod", "proxy"]);
  assert.deepEqual(sizesOf(new THREE.Group().add(...nodes.map(({ name }, i) => cube(name, i + 1)))), [1]);
});

test("a THREE.LOD gives its first level, whichever it shows", () => {
  const lod = new THREE.LOD().addLevel(cube("", 1), 0).addLevel(cube("", 2), 10);
  lod.levels[0].object.visible = false;
  assert.deepEqual(sizesOf(lod), [1]);
});
