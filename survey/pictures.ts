// Compares pictures of a model and of what was made of it, from several sides.
import type { Document } from "@gltf-transform/core";
import { PNG } from "pngjs";
import { Vector3 } from "three";
import { draw, frameBounds, type Picture, SIDE } from "./rasterize.js";
import { boundsOf, listSurfaces } from "./surfaces.js";

/** Towards the eye: two corners and the top from above, and the other two corners from about level. */
const VIEWS = [
  new Vector3(0.6, 0.5, 0.8),
  new Vector3(-0.8, 0.1, 0.6),
  new Vector3(-0.6, 0.5, -0.8),
  new Vector3(0.8, -0.1, -0.6),
  new Vector3(0.3, 1, -0.2),
];

/** Two colours match if no channel differs by more than this, after gamma. */
const COLOR_TOLERANCE = 0.1;

export interface Comparison {
  /** The share of the model's pixels, in all views, that do not match the source. */
  mismatch: number;
  /** A column for each view. The rows are the source, the result, and the pixels that do not match. */
  picture: PNG;
}

const gammaAt = (picture: Picture, pixel: number, channel: number): number =>
  Math.sqrt(picture.colors[3 * pixel + channel]);

/** The offsets of the pixels within a distance, the nearest first. */
function listOffsets(distance: number): number[] {
  const steps = Array.from({ length: 2 * distance + 1 }, (_, i) => (i % 2 ? -(i + 1) / 2 : i / 2));
  return steps.flatMap((row) => steps.map((column) => row * SIDE + column));
}

/** A thickened sheet reaches a little farther than its source. */
const BESIDE = listOffsets(1);
/** A face that closes an opening, such as the end of a wall, has the look of the opening's edge. */
const AROUND_OPENING = listOffsets(5);

/** Whether a reference has this pixel's colour nearby. The second reference shows back faces. */
function matches(result: Picture, pixel: number, references: Picture[]): boolean {
  if (result.surfaces[pixel]?.isInterior && !references[0].surfaces[pixel]?.isInterior) return false;
  const near = references[1].backs[pixel] ? AROUND_OPENING : BESIDE;
  return references.some((reference) =>
    near.some((offset) =>
      [0, 1, 2].every(
        (k) => Math.abs(gammaAt(result, pixel, k) - gammaAt(reference, pixel + offset, k)) <= COLOR_TOLERANCE,
      ),
    ),
  );
}

/** Draws the source once, and returns a function that compares a result with it. */
export async function compareWith(source: Document): Promise<(result: Document) => Promise<Comparison>> {
  const surfaces = await listSurfaces(source);
  const bounds = boundsOf(surfaces);
  const views = VIEWS.map((towardsEye) => frameBounds(bounds, towardsEye)).map((camera) => ({
    camera,
    // Where the source shows nothing of a face from behind, the result may show its back.
    references: [draw(surfaces, camera), draw(surfaces, camera, true)],
  }));
  return async (document) => {
    const drawn = await listSurfaces(document);
    const picture = new PNG({ width: VIEWS.length * SIDE, height: 3 * SIDE });
    let [covered, wrong] = [0, 0];
    for (const [column, { camera, references }] of views.entries()) {
      const result = draw(drawn, camera);
      for (let pixel = 0; pixel < SIDE * SIDE; pixel++) {
        const isCovered = result.covered[pixel] || references[0].covered[pixel];
        const isWrong = isCovered && !matches(result, pixel, references);
        covered += Number(isCovered);
        wrong += Number(isWrong);
        const first = 4 * (Math.floor(pixel / SIDE) * picture.width + column * SIDE + (pixel % SIDE));
        for (let k = 0; k < 4; k++)
          [gammaAt(references[0], pixel, k), gammaAt(result, pixel, k), Number(isWrong)].forEach(
            (value, row) => (picture.data[first + 4 * row * SIDE * picture.width + k] = k < 3 ? 255 * value : 255),
          );
      }
    }
    return { mismatch: wrong / Math.max(covered, 1), picture };
  };
}
