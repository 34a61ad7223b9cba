// Skinned meshes on a shared skeleton, and merging them.
import type { Mesh } from "./mesh.js";
import { type Bytes, saveBytes, sized } from "./raw/calls.js";
import { viewArray } from "./raw/codecs.js";
import type * as types from "./raw/generated-types.js";
import * as c from "./raw/generated.js";
import { type Address, Handle } from "./raw/handle.js";
import { requireLength } from "./raw/refinements.js";

/** A copy of all that a renderer needs of a part. */
export interface PartData extends Pick<types.PartInfo, "joints" | "sections" | "morphs" | "ranges" | "influenceCount"> {
  bones: types.Bone[];
  /** Sixteen numbers for each bone: its matrix at rest, in the model's space. */
  restMatrices: Float32Array;
  mesh: Mesh;
  /** These two have `influenceCount` numbers for each vertex, the heaviest first. */
  jointIndices: Uint16Array;
  weights: Float32Array;
}

export interface Skinned {
  positions: Float32Array;
  normals: Float32Array;
}

/** @internal */
export function readPart(part: Part | Address): PartData {
  const { skeleton, mesh, joints, sections, morphs, ranges, influenceCount, ...info } = c.partGetInfo(part);
  const { bones, restMatrices } = c.skeletonGetInfo(skeleton);
  const influences = (influenceCount * mesh.positions.length) / 3;
  return {
    ...{ bones, mesh, joints, sections, morphs, ranges, influenceCount },
    restMatrices: viewArray(Float32Array, restMatrices ?? 0, 16 * bones.length).slice(),
    jointIndices: viewArray(Uint16Array, info.jointIndices ?? 0, influences).slice(),
    weights: viewArray(Float32Array, info.weights ?? 0, influences).slice(),
  };
}

/** @internal */
export function checkPose(data: PartData, matrices?: ArrayLike<number>, morphWeights?: ArrayLike<number>): void {
  requireLength(matrices, 16 * data.bones.length, "matrices");
  requireLength(morphWeights, data.morphs.length, "morphWeights");
}

/** A skinned mesh with its skeleton. */
export class Part extends Handle {
  #data?: PartData;

  /** @internal */
  constructor(address: Address) {
    super("Part", address, c.partDestroy);
  }

  /** Each bone follows its parent. Meshes with the same render material become one section. */
  static create(bones: readonly types.BoneInput[], meshes: readonly types.SkinnedMeshInput[]): Part {
    const skeleton = c.skeletonCreate(bones);
    try {
      return new Part(c.partCreate(skeleton, meshes));
    } finally {
      c.skeletonDestroy(skeleton);
    }
  }

  static load(blob: Bytes): Part {
    return new Part(c.partLoad(...sized(blob)));
  }

  /** Copies it out. */
  read(): PartData {
    return readPart(this);
  }

  /** Morphs and skins every vertex. `matrices` has sixteen numbers for each bone, in the model's space. */
  skin(matrices?: ArrayLike<number>, morphWeights?: ArrayLike<number>): Skinned {
    const data = (this.#data ??= this.read());
    checkPose(data, matrices, morphWeights);
    const palette = new Float32Array(16 * data.joints.length);
    c.partPalette(this, matrices ?? data.restMatrices, palette);
    const [positions, normals] = [0, 1].map(() => new Float32Array(data.mesh.positions.length));
    c.partSkin(this, palette, morphWeights ?? null, positions, normals, null);
    return { positions, normals };
  }

  /** A flag for each triangle: 1 if another of its meshes covers it within `distance` metres. */
  findCovered(distance: number): Uint8Array {
    const flags = new Uint8Array((this.#data ??= this.read()).mesh.indices.length / 3);
    c.partFindCovered(this, null, distance, flags);
    return flags;
  }

  save(): Uint8Array {
    return saveBytes(c.partBlobSize(this), (...room) => c.partSave(this, ...room));
  }
}

/**
 * A part, alone or with a number for each triangle. Those whose `removed` flags are set are left out. For
 * `hideCovered`, the higher of two `layers` above 0 is worn over the lower. Triangles with one
 * `clippingMeshes` number above 0 are a closed mesh, which is left out with what it encloses of the earlier parts.
 */
export type MergeSource =
  Part | { part: Part; removed?: ArrayLike<number>; layers?: ArrayLike<number>; clippingMeshes?: ArrayLike<number> };

function mergeItem(source: MergeSource, index: number): types.MergeItemInput {
  if (source instanceof Handle || !source?.part) return { part: source as Part };
  const { part, removed, layers, clippingMeshes } = source;
  const triangleCount = readPart(part).mesh.indices.length / 3;
  requireLength(removed, triangleCount, `parts[${index}].removed`);
  requireLength(layers, triangleCount, `parts[${index}].layers`);
  requireLength(clippingMeshes, triangleCount, `parts[${index}].clippingMeshes`);
  return { part, layers, clippingMeshes, removed: removed && Uint8Array.from(removed, (flag) => (flag ? 1 : 0)) };
}

/** Makes one part with a section for each render material. The first leads, and bones are matched by name. */
export function merge(parts: readonly MergeSource[], options: types.MergeOptions = {}): Part {
  return new Part(c.merge(parts.map(mergeItem), options));
}
