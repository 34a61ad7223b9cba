// Draws small pictures by glTF's rules for culling and alpha. `sunder render` cannot be the judge: it hides
// Sunder's own faces and culls no others, and it takes a second to start.
import { type Box3, Matrix4, Vector3 } from "three";
import { type Surface, TEXTURE_SIDE } from "./surfaces.js";

/** A picture's width and height, in pixels. */
export const SIDE = 96;

const BACKGROUND = [0.25, 0.35, 0.6];

export interface Picture {
  /** Linear RGB. */
  colors: Float32Array;
  /** For each pixel, the nearest opaque surface, if there is one. */
  surfaces: (Surface | undefined)[];
  /** For each pixel, whether anything was drawn. */
  covered: Uint8Array;
  /** For each pixel, whether its opaque surface is seen from behind. */
  backs: Uint8Array;
}

interface Fragment {
  pixel: number;
  depth: number;
  color: number[];
}

interface Target extends Picture {
  depths: Float32Array;
  blended: Fragment[];
}

/** An orthographic camera that frames `bounds`. It maps to pixels, with y up and z towards the eye. */
export function frameBounds(bounds: Box3, towardsEye: Vector3): Matrix4 {
  const view = new Matrix4().lookAt(towardsEye, new Vector3(), new Vector3(0, 1, 0)).transpose();
  const seen = bounds.clone().applyMatrix4(view);
  const size = seen.getSize(new Vector3());
  const scale = SIDE / Math.max(size.x, size.y);
  return view
    .premultiply(new Matrix4().makeTranslation(seen.getCenter(new Vector3()).negate()))
    .premultiply(new Matrix4().makeScale(scale, scale, scale).setPosition(SIDE / 2, SIDE / 2, 0));
}

function baseColor({ colors, uvs, texels }: Surface, corners: number[], weights: number[]): number[] {
  const [[a, b, c], [wa, wb, wc]] = [corners, weights];
  const color = colors[a].map((value, k) => wa * value + wb * colors[b][k] + wc * colors[c][k]);
  if (!texels || !uvs.length) return color;
  const wrap = (value: number): number => Math.floor(value * TEXTURE_SIDE) & (TEXTURE_SIDE - 1);
  const column = wrap(wa * uvs[a].x + wb * uvs[b].x + wc * uvs[c].x);
  const row = wrap(wa * uvs[a].y + wb * uvs[b].y + wc * uvs[c].y);
  const texel = 4 * (row * TEXTURE_SIDE + column);
  return color.map((value, k) => value * (texels[texel + k] / 255) ** (k < 3 ? 2 : 1));
}

const orient2d = (a: Vector3, b: Vector3, x: number, y: number): number =>
  (a.x - x) * (b.y - y) - (a.y - y) * (b.x - x);

function drawTriangle(target: Target, surface: Surface, corners: number[], points: Vector3[], culls: boolean): void {
  const [a, b, c] = corners.map((corner) => points[corner]);
  const area = orient2d(a, b, c.x, c.y);
  if (area === 0 || (area < 0 && culls)) return;
  const normal = b.clone().sub(a).cross(c.clone().sub(a));
  const light = 0.7 + (0.3 * Math.abs(normal.z)) / normal.length();
  const [left, right] = [Math.max(Math.min(a.x, b.x, c.x), 0), Math.min(Math.max(a.x, b.x, c.x), SIDE)];
  const [bottom, top] = [Math.max(Math.min(a.y, b.y, c.y), 0), Math.min(Math.max(a.y, b.y, c.y), SIDE)];
  for (let y = Math.round(bottom) + 0.5; y < top; y++)
    for (let x = Math.round(left) + 0.5; x < right; x++) {
      const weights = [orient2d(b, c, x, y) / area, orient2d(c, a, x, y) / area, orient2d(a, b, x, y) / area];
      const depth = weights[0] * a.z + weights[1] * b.z + weights[2] * c.z;
      const pixel = (SIDE - 0.5 - y) * SIDE + x - 0.5;
      if (weights[0] < 0 || weights[1] < 0 || weights[2] < 0 || depth <= target.depths[pixel]) continue;
      const color = baseColor(surface, corners, weights).map((value, k) => (k < 3 ? light * value : value));
      if (surface.alphaMode === "MASK" ? color[3] < surface.alphaCutoff : surface.alphaMode === "BLEND" && !color[3])
        continue;
      target.covered[pixel] = 1;
      if (surface.alphaMode === "BLEND" && color[3] < 0.999) {
        target.blended.push({ pixel, depth, color });
        continue;
      }
      target.colors.set(color.slice(0, 3), 3 * pixel);
      target.depths[pixel] = depth;
      target.surfaces[pixel] = surface;
      target.backs[pixel] = Number(area < 0);
    }
}

/** Draws base colours under a headlight. With `showsBacks`, every material is double-sided. */
export function draw(surfaces: Surface[], camera: Matrix4, showsBacks = false): Picture {
  const target: Target = {
    colors: new Float32Array(3 * SIDE * SIDE).map((_, i) => BACKGROUND[i % 3]),
    surfaces: new Array<undefined>(SIDE * SIDE),
    covered: new Uint8Array(SIDE * SIDE),
    backs: new Uint8Array(SIDE * SIDE),
    depths: new Float32Array(SIDE * SIDE).fill(-Infinity),
    blended: [],
  };
  for (const surface of surfaces) {
    const points = surface.positions.map((point) => point.clone().applyMatrix4(camera));
    for (let i = 0; i < surface.indices.length; i += 3)
      drawTriangle(target, surface, surface.indices.slice(i, i + 3), points, !showsBacks && !surface.doubleSided);
  }
  for (const { pixel, depth, color } of target.blended.sort((a, b) => a.depth - b.depth))
    for (let k = 0; k < 3 && depth > target.depths[pixel]; k++)
      target.colors[3 * pixel + k] += color[3] * (color[k] - target.colors[3 * pixel + k]);
  return target;
}
