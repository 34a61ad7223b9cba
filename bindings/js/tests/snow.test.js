import assert from "node:assert/strict";
import { test } from "node:test";
import { Deformer, Snow, substancePreset, Surface } from "sunder";
import { SnowCover, SnowTerrain, Tracker } from "sunder/three";
import * as THREE from "three";
import { at, column, near } from "./helpers.js";

const bare = { sizeX: 4, sizeZ: 4, depth: 0.2, substance: substancePreset("none") };
const heightAt = (snow, x, z) => snow.sample(at(x, 1, z)).point.y;

function drawnHeight(mesh, x, z) {
  mesh.updateMatrixWorld();
  return new THREE.Raycaster(at(x, 9, z), at(0, -1, 0)).intersectObject(mesh)[0].point.y;
}

test("a ball leaves its own profile, which is saved and snowed over", () => {
  const snow = new Snow();
  const surface = new Surface(snow, bare);
  const ball = new Deformer(snow, { shape: { kind: "sphere", radius: 0.5 } });
  assert.equal(ball.probe({ position: at(0, 5, 0) }), null);
  ball.press({ position: at(-1, 0.55, 0) });
  assert.equal(ball.press({ position: at(1, 0.55, 0) }).surface, surface);
  ball.lift();
  for (const z of [0, 0.2]) near(heightAt(snow, 0, z), 0.55 - Math.sqrt(0.25 - z * z), 0.005);
  near(Math.min(...surface.takeChanges().map((rect) => Math.min(...surface.read(rect).heights))), 0.05, 0.005);
  const snapshot = snow.save();
  snow.fall(1);
  near(heightAt(snow, 0, 0), 0.2, 0.005);
  snow.restore(snapshot);
  near(heightAt(snow, 0, 0), 0.05, 0.005);
});

test("a terrain draws a skinned model's print where its bones put it", () => {
  const snow = new Snow();
  const terrain = new SnowTerrain(snow, { ...bare, transform: { position: at(5, 0, 0) } });
  const model = column();
  model.position.set(5, 1, 1);
  const tracker = new Tracker(snow, model);
  model.skeleton.bones[0].position.set(1, -0.9, 0);
  tracker.update();
  terrain.update();
  near(drawnHeight(terrain, 6.15, 1.15), 0.1, 0.005);
  near(drawnHeight(terrain, 6.25, 1), 0.2, 0.005);
  near(drawnHeight(terrain, 6, -1), 0.2, 0.005);
});

test("a rigid child presses where it has moved to", () => {
  const snow = new Snow();
  const terrain = new SnowTerrain(snow, bare);
  const wheel = new THREE.Mesh(new THREE.BoxGeometry()).translateY(2);
  const tracker = new Tracker(snow, new THREE.Group().add(wheel));
  wheel.position.y = 0.55;
  tracker.update();
  terrain.update();
  near(drawnHeight(terrain, 0, 0), 0.05, 0.005);
});

test("a cover lies on an object, and takes prints", () => {
  const snow = new Snow();
  const roof = new THREE.Mesh(new THREE.BoxGeometry(2, 1, 2)).translateY(3);
  const cover = new SnowCover(snow, roof, { depth: 0.2, maxSlope: 1, texel: 0.04, substance: bare.substance });
  near(drawnHeight(cover, 0, 0), 3.7, 0.005);
  new Deformer(snow, { shape: { kind: "box", halfExtents: at(0.2, 0.2, 0.2) } }).press({ position: at(0, 3.8, 0) });
  cover.update();
  near(drawnHeight(cover, 0, 0), 3.6, 0.005);
});

test("a region is saved, cleared and put back", () => {
  const snow = new Snow();
  const surface = new Surface(snow, bare);
  const ball = new Deformer(snow, { shape: { kind: "sphere", radius: 0.3 } });
  for (const x of [-1.4, 1.4]) ball.press({ position: at(x, 0.4, 0) }, true);
  const left = { x: 0, y: 0, width: 64, height: 200 };
  const saved = surface.save(left);
  surface.clear(left);
  near(heightAt(snow, -1.4, 0), 0.2, 0.001);
  near(heightAt(snow, 1.4, 0), 0.1, 0.002);
  surface.restore(saved);
  near(heightAt(snow, -1.4, 0), 0.1, 0.002);
  surface.clear();
  assert.equal(surface.info.tileCount, 0);
});
