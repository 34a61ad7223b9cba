// The textures that the core makes for insides.
import type * as types from "./raw/generated-types.js";
import * as c from "./raw/generated.js";
import { refuse } from "./raw/runtime.js";

export interface InteriorTextures extends types.InteriorInfo {
  size: number;
  /** Rows of RGBA pixels from the top, in sRGB. They multiply the interior's colour. */
  colors: Uint8Array;
  /** A tangent-space normal map whose green points up the image, as in glTF. */
  normals: Uint8Array;
}

const MAX_SIZE = 4096;

/** Makes the tileable textures of a kind of inside, `size` pixels a side. */
export function interiorTextures(kind: types.TextureKind, size = 256): InteriorTextures {
  if (!(Number.isInteger(size) && size >= 1 && size <= MAX_SIZE)) refuse(`size must be from 1 to ${MAX_SIZE}`);
  for (let index = 0, info; (info = c.interiorGetInfo(index)); index++) {
    if (info.name !== kind) continue;
    const [colors, normals] = [new Uint8Array(4 * size * size), new Uint8Array(4 * size * size)];
    c.interiorMakeTextures(index, size, colors, normals);
    return { ...info, size, colors, normals };
  }
  refuse(`there is no kind of interior "${kind}"`);
}
