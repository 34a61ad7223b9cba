import type { Opacity } from "./raw/generated-types.js";

/** Triangles of one render material, counter-clockwise from outside. Each attribute is packed. */
export interface MeshInput {
  /** Three numbers for each vertex, in metres. */
  positions: ArrayLike<number>;
  normals?: ArrayLike<number>;
  /** Four numbers for each vertex; the last is the handedness. */
  tangents?: ArrayLike<number>;
  /** Up to eight sets, with two numbers for each vertex. */
  uvs?: ArrayLike<number>[];
  /** Up to two sets, with four numbers for each vertex. */
  colors?: ArrayLike<number>[];
  /** Without them, each three vertices are a triangle. */
  indices?: ArrayLike<number>;
  /** Places the mesh in the model's space. Column-major and affine. */
  transform?: ArrayLike<number>;
  /** Your own id and name for the mesh's look. They come back on what is made from it. */
  renderMaterial?: number;
  renderMaterialName?: string | null;
  /** What the mesh is made of: an index into the materials given with it. */
  material?: number;
  /** A sheet that is not opaque stays thin and light, and nothing that a fracture adds shows through it. */
  opacity?: Opacity;
  /** Its render material is drawn from behind too. */
  doubleSided?: boolean;
}

/** A mesh from Sunder. Its arrays are copies, and yours to keep, change or transfer. */
export interface Mesh extends MeshInput {
  positions: Float32Array;
  normals?: Float32Array;
  tangents?: Float32Array;
  uvs: Float32Array[];
  colors: Float32Array[];
  indices: Uint32Array;
  transform: number[];
  renderMaterial: number;
  renderMaterialName: string | null;
  material: number;
  opacity: Opacity;
}

/** An index that refers to nothing. */
export const NONE = 0xffffffff;
/** The far side of an anchor. */
export const GROUND = 0xffffffff;
/** The render material of cut faces. */
export const INTERIOR = 0xffffffff;
/** The render material of what a deep wound lays bare. */
export const CORE = 0xfffffffe;
