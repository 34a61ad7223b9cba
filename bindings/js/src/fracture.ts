// Breaks models into closed chunks, with their bonds, masses and colliders.
import type { Mesh, MeshInput } from "./mesh.js";
import { type Bytes, inRange, saveBytes, sized } from "./raw/calls.js";
import type * as types from "./raw/generated-types.js";
import * as c from "./raw/generated.js";
import { type Address, Handle } from "./raw/handle.js";

export type MaterialName = "concrete" | "brick" | "stone" | "wood" | "glass" | "ice" | "plaster";

/** A material's properties, to use as they are or to spread into your own. */
export const materialPreset = (name: MaterialName): types.Material => c.materialPreset(name);

const range = (first: number, count: number): number[] => Array.from({ length: count }, (_, i) => first + i);

/** The baked chunks and bonds of a model. Immutable. */
export class Breakable extends Handle {
  /** @internal */
  constructor(address: Address) {
    super("Breakable", address, c.breakableDestroy);
  }

  /** Loads what `save` or the command line's `-o OUT.sunder` wrote. */
  static load(blob: Bytes): Breakable {
    return new Breakable(c.breakableLoad(...sized(blob)));
  }

  get info(): types.BreakableInfo {
    return c.breakableGetInfo(this);
  }

  chunk(index: number): types.Chunk {
    return inRange(c.breakableGetChunk(this, index), "chunk", index);
  }

  bond(index: number): types.Bond {
    return inRange(c.breakableGetBond(this, index), "bond", index);
  }

  material(index: number): types.Material {
    return inRange(c.breakableGetMaterial(this, index), "material", index);
  }

  /** A chunk's draw calls, relative to its centre. Cut faces have the render material `INTERIOR`. */
  meshes(chunk: number): Mesh[] {
    const { firstSection, sectionCount } = this.chunk(chunk);
    return range(firstSection, sectionCount).map((i) => inRange(c.breakableGetSection(this, i), "section", i));
  }

  /** A linear RGB colour for the inside of each chunk, to suit its surface. `albedos` are by render material. */
  interiorColors(albedos: readonly types.AlbedoInput[] = []): Float32Array {
    const colors = new Float32Array(3 * this.info.chunkCount);
    c.breakableTintInteriors(this, albedos, colors);
    return colors;
  }

  /** A chunk's convex hulls, relative to its centre. */
  colliders(chunk: number): types.Collider[] {
    const { firstCollider, colliderCount } = this.chunk(chunk);
    return range(firstCollider, colliderCount).map((i) => inRange(c.breakableGetCollider(this, i), "collider", i));
  }

  /** A copy of the smaller chunks that a chunk was baked to break into, if it has any. */
  children(chunk: number): Breakable | null {
    return copyBreakable(c.breakableGetChildren(this, chunk));
  }

  /** Breaks one chunk further, in the same model space. */
  fractureChunk(chunk: number, options: types.FractureOptions = {}): Breakable {
    return new Breakable(c.fractureChunk(this, chunk, options));
  }

  /** The same bytes as on every other platform. */
  save(): Uint8Array {
    return saveBreakable(this);
  }
}

function saveBreakable(source: Breakable | Address): Uint8Array {
  return saveBytes(c.breakableBlobSize(source), (...room) => c.breakableSave(source, ...room));
}

/** @internal Makes a breakable that belongs to another object into one that stands alone. */
export function copyBreakable(source: Address | null): Breakable | null {
  return source && Breakable.load(saveBreakable(source));
}

/** A model that is welded, repaired and closed, to be fractured any number of times. */
export class Solid extends Handle {
  constructor(meshes: MeshInput | readonly MeshInput[], options: types.SolidOptions = {}) {
    super("Solid", c.solidCreate([meshes].flat(), options), c.solidDestroy);
  }

  /** What was wrong with the input, and what was done about it. */
  get info(): types.SolidInfo {
    return c.solidGetInfo(this);
  }

  fracture(options: types.FractureOptions = {}): Breakable {
    return new Breakable(c.fractureSolid(this, options));
  }
}

/** Repairs the meshes and breaks them together. The same input and seed give the same bits as in C. */
export function fracture(meshes: MeshInput | readonly MeshInput[], options: types.FractureOptions = {}): Breakable {
  return new Breakable(c.fracture([meshes].flat(), options));
}
