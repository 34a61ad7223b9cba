// Plain boxes and a column, with painted textures. Nothing in them says how they break.
import type { Document } from "@gltf-transform/core";
import { BoxGeometry, type BufferGeometry, LatheGeometry, Vector2 } from "three";
import { ImprovedNoise } from "three/addons/math/ImprovedNoise.js";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { Builder, type Color } from "./builder.js";

const perlin = new ImprovedNoise();

/** Noise that tiles the UV square, with about this many bumps along each side. */
function noise(u: number, v: number, across: number, down = across): number {
  const at = (x: number, y: number): number => perlin.noise(x * across, y * down, 0.37);
  return (1 - v) * ((1 - u) * at(u, v) + u * at(u - 1, v)) + v * ((1 - u) * at(u, v - 1) + u * at(u - 1, v - 1));
}

const shade = (color: Color, change: number): Color => color.map((c) => c * (1 + change)) as Color;
const mottled =
  (color: Color, amount: number) =>
  (u: number, v: number): Color =>
    shade(color, amount * (noise(u, v, 3) + noise(u, v, 11) + noise(u, v, 90)));

/** Its fibres run along U. */
const oak = (u: number, v: number): Color =>
  shade([0.5, 0.35, 0.21], 0.08 * Math.sin(150 * v + 14 * noise(u, v, 2, 6)) + 0.3 * noise(u, v, 3, 100));

/** Four bricks and twelve courses, in running bond. */
function brickwork(u: number, v: number): Color {
  const course = Math.floor(12 * v);
  const along = 4 * u + (course % 2) / 2;
  if ((12 * v) % 1 < 0.13 || along % 1 < 0.04) return mottled([0.66, 0.63, 0.57], 0.1)(u, v);
  const kiln = perlin.noise(7.3 * (Math.floor(along) % 4), 5.7 * course, 0.5);
  return mottled(shade([0.6, 0.3, 0.21], 0.3 * kiln), 0.14)(u, v);
}

/** A box from its lowest corner. Its UVs are in metres, with U along X, or with `upright` along Y. */
function box(corner: number[], size: number[], upright = false): BufferGeometry {
  const geometry = new BoxGeometry(size[0], size[1], size[2]);
  geometry.translate(corner[0] + size[0] / 2, corner[1] + size[1] / 2, corner[2] + size[2] / 2);
  const { position, normal, uv } = geometry.attributes;
  for (let i = 0; i < uv.count; i++) {
    const across = normal.getX(i) ? position.getZ(i) : position.getX(i);
    const up = normal.getY(i) ? position.getZ(i) : position.getY(i);
    uv.setXY(i, upright ? up + 3 * corner[0] : across, upright ? across : up);
  }
  return geometry;
}

function single(name: string, geometry: BufferGeometry, paint: (u: number, v: number) => Color): Document {
  const model = new Builder();
  model.add(name, geometry, model.material(name, paint));
  return model.document;
}

/** Standard bricks with their joints are 225 by 75 mm, so the texture repeats after 0.9 m. */
function brickWall(): Document {
  const geometry = box([0, 0, -0.06], [2.025, 1.5, 0.12]).translate(-1, 0, 0);
  const { array } = geometry.attributes.uv;
  array.set(array.map((metres) => metres / 0.9));
  return single("brick", geometry, brickwork);
}

function fence(): Document {
  const planks = [0, 1, 2, 3, 4, 5, 6].map((i) => box([-0.63 + 0.18 * i, 0, 0], [0.165, 1.3, 0.028], true));
  const rails = [0.25, 0.95].map((y) => box([-0.7, y, -0.05], [1.4, 0.09, 0.05]));
  return single("oak", mergeGeometries([...planks, ...rails]), oak);
}

function column(): Document {
  const profile = [0, 0, 0.36, 0, 0.36, 0.14, 0.29, 0.22, 0.26, 1.38, 0.34, 1.48, 0.34, 1.6, 0, 1.6];
  const points = profile.flatMap((value, i) => (i % 2 ? [] : [new Vector2(value, profile[i + 1])]));
  const geometry = new LatheGeometry(points, 24);
  const { position, uv } = geometry.attributes;
  for (let i = 0; i < uv.count; i++) uv.setXY(i, 2 * uv.getX(i), position.getY(i));
  return single("sandstone", geometry, mottled([0.76, 0.66, 0.5], 0.12));
}

function window(): Document {
  const model = new Builder();
  const jambs = [-0.58, 0.5].map((x) => box([x, 0, -0.04], [0.08, 1.46, 0.08], true));
  const rails = [0, 1.38].map((y) => box([-0.5, y, -0.04], [1, 0.08, 0.08]));
  model.add("frame", mergeGeometries([...jambs, ...rails]), model.material("oak", oak));
  const glass = model.material("glass", [0.75, 0.88, 0.9], 0.05).setAlphaMode("BLEND").setAlpha(0.35);
  model.add("pane", box([-0.5, 0.08, -0.003], [1, 1.3, 0.006]), glass);
  return model.document;
}

export const PROPS: Record<string, () => Document> = {
  fence,
  column,
  window,
  beam: () => single("oak", box([-1, 0, -0.08], [2, 0.2, 0.16]), oak),
  concrete_wall: () => single("concrete", box([-1, 0, -0.1], [2, 1.5, 0.2]), mottled([0.62, 0.61, 0.58], 0.1)),
  brick_wall: brickWall,
  ice_block: () => single("ice", box([-0.4, 0, -0.25], [0.8, 0.5, 0.5]), mottled([0.72, 0.85, 0.92], 0.05)),
  plaster_wall: () => single("paint", box([-1, 0, -0.02], [2, 1.5, 0.04]), mottled([0.45, 0.6, 0.58], 0.03)),
};
