// The materials of cut faces, and the colours of the surface that tint them.
import * as THREE from "three";
import { interiorTextures } from "../interior.js";
import type { AlbedoInput, TextureKind } from "../raw/generated-types.js";

type Look = Pick<THREE.MeshStandardMaterial, "map" | "normalMap" | "roughness" | "metalness">;

const looks = new Map<TextureKind, Look>();

function lookOf(kind: TextureKind): Look {
  const { colors, normals, size, repeats, roughness, metallic } = interiorTextures(kind);
  const [map, normalMap] = [colors, normals].map((pixels) => {
    const texture = new THREE.DataTexture(pixels, size, size);
    texture.wrapS = texture.wrapT = THREE.RepeatWrapping;
    texture.repeat.setScalar(repeats);
    const filters = { magFilter: THREE.LinearFilter, minFilter: THREE.LinearMipmapLinearFilter };
    return Object.assign(texture, filters, { generateMipmaps: true, anisotropy: 4, needsUpdate: true });
  });
  map.colorSpace = THREE.SRGBColorSpace;
  return { map, normalMap, roughness, metalness: metallic };
}

/**
 * A material of a linear colour, with the textures of a kind of inside, which all such materials share.
 * `hasTangents` says whether its geometry has, since three.js turns the green of a normal map over without them.
 */
export function interiorMaterial(
  kind: TextureKind,
  color: ArrayLike<number>,
  hasTangents = false,
): THREE.MeshStandardMaterial {
  if (kind !== "plain" && !looks.has(kind)) looks.set(kind, lookOf(kind));
  const opacity = color[3] ?? 1;
  return new THREE.MeshStandardMaterial({
    roughness: 0.95,
    ...looks.get(kind),
    color: new THREE.Color(color[0], color[1], color[2]),
    normalScale: new THREE.Vector2(1, hasTangents ? 1 : -1),
    transparent: opacity < 1,
    opacity,
  });
}

/** A colour texture is read at this many pixels a side. */
const ALBEDO_SIDE = 128;

type Pixels = Pick<AlbedoInput, "pixels" | "width" | "height">;

/** Null if they cannot be read, as from a compressed texture or another origin. */
function pixelsOf({ image }: THREE.Texture): Pixels | null {
  const { data, width = 0, height = 0 } = (image ?? {}) as { data?: unknown; width?: number; height?: number };
  if (data) {
    const isBytes = data instanceof Uint8Array || data instanceof Uint8ClampedArray;
    return isBytes && width && data.length === 4 * width * height ? { pixels: data, width, height } : null;
  }
  try {
    const paint = new OffscreenCanvas(ALBEDO_SIDE, ALBEDO_SIDE).getContext("2d", { willReadFrequently: true });
    if (!paint || !width) return null;
    paint.imageSmoothingEnabled = false;
    paint.drawImage(image as CanvasImageSource, 0, 0, ALBEDO_SIDE, ALBEDO_SIDE);
    return { pixels: paint.getImageData(0, 0, ALBEDO_SIDE, ALBEDO_SIDE).data, width: ALBEDO_SIDE, height: ALBEDO_SIDE };
  } catch {
    return null;
  }
}

function albedoOfTexture(color: THREE.Color, map?: THREE.Texture | null): AlbedoInput {
  if (!map) return { color: color.toArray() };
  const pixels = pixelsOf(map);
  if (!pixels) return { isUnknown: true };
  if (map.matrixAutoUpdate) map.updateMatrix();
  const flip = new THREE.Matrix3().set(1, 0, 0, 0, -1, 1, 0, 0, 1);
  const { elements } = map.flipY ? flip.multiply(map.matrix) : map.matrix;
  return {
    ...pixels,
    color: color.toArray(),
    uvSet: map.channel,
    uvTransform: [0, 1, 3, 4, 6, 7].map((i) => elements[i]),
  };
}

/** The base colour of any material. That of a shader of your own is unknown. */
export function albedoOf(material?: THREE.Material): AlbedoInput {
  const { color, map } = (material ?? {}) as Partial<THREE.MeshStandardMaterial>;
  return color?.isColor ? albedoOfTexture(color, map) : { isUnknown: true };
}

/** The metalness map of any material, which has no pixels if there is none. */
export function metalnessMapOf(material?: THREE.Material): AlbedoInput {
  const { metalness = 0, metalnessMap } = (material ?? {}) as Partial<THREE.MeshStandardMaterial>;
  return albedoOfTexture(new THREE.Color().setScalar(metalness), metalnessMap);
}
