// Breaks three.js objects into meshes.
import * as THREE from "three";
import { type Breakable, fracture } from "../fracture.js";
import { INTERIOR, type Mesh } from "../mesh.js";
import type { AlbedoInput, Chunk, FractureOptions, Material } from "../raw/generated-types.js";
import { withTemporary } from "../raw/handle.js";
import { refuse } from "../raw/runtime.js";
import { type Draw, MaterialTable, setDraws, shadowsOf, toMeshes, translate, verticesOf } from "./geometry.js";
import { albedoOf, interiorMaterial } from "./interiors.js";
import type { JointedLimb } from "./limb.js";

const MAX_ALBEDOS = 4096;

/** A mesh with all that a rigid body needs. Its origin is its centre of mass. */
export class Piece extends THREE.Mesh<THREE.BufferGeometry, THREE.Material[]> {
  /** In kilograms. */
  mass = 0;
  /** The points of each convex collider, in its own space. */
  hulls: Float32Array[] = [];
  /** What it starts with, in the world's space. */
  readonly velocity = new THREE.Vector3();
  readonly angularVelocity = new THREE.Vector3();
  /** For a jointed limb: the same as a skinned mesh, at the same place. Add that to the scene instead. */
  jointed?: JointedLimb;

  copy(source: Piece, recursive?: boolean): this {
    Object.assign(super.copy(source, recursive), { mass: source.mass, hulls: source.hulls });
    this.velocity.copy(source.velocity);
    this.angularVelocity.copy(source.angularVelocity);
    return this;
  }
}

/** Points and lengths are in the world's space. */
export interface ShatterOptions extends FractureOptions {
  /**
   * The look of cut faces, or a list with one for each of `materials`. By default they have their material's
   * textures, in a colour that suits the surface.
   */
  interior?: THREE.Material | (THREE.Material | undefined)[];
  /** What a mesh is made of, as an index into `materials`; 0 by default. */
  materialOf?: (mesh: THREE.Mesh) => number;
}

export function fractureObject(
  object: THREE.Object3D,
  options: ShatterOptions,
  materialTable: MaterialTable,
): Breakable {
  if (typeof options !== "object") refuse("the options must be an object, such as { chunkCount: 50 }");
  if ([options.interior].flat().some((look) => look && !look.isMaterial))
    refuse("interior must be a THREE.Material, or a list of them");
  const { materialOf, ...rest } = options;
  delete rest.interior;
  return fracture(toMeshes(object, materialTable, materialOf), rest);
}

/** Pushed back a little, so that the faces between bonded chunks do not show as hairlines on the surface. */
function interiorOf({ interiorKind, interiorColor }: Material, hasTangents: boolean): THREE.Material {
  const material = interiorMaterial(interiorKind, [1, 1, 1, interiorColor[3]], hasTangents);
  return Object.assign(material, {
    vertexColors: true,
    polygonOffset: true,
    polygonOffsetFactor: 1,
    polygonOffsetUnits: 1,
  });
}

/** Gives all of a mesh's vertices one colour. */
function paint(mesh: Mesh, color: Float32Array): void {
  const floats = new Float32Array((4 * mesh.positions.length) / 3).fill(1);
  for (let i = 0; i < floats.length; i += 4) floats.set(color, i);
  mesh.colors = [floats];
}

interface ChunkData extends Chunk {
  meshes: Mesh[];
  hulls: Float32Array[];
  /** Of its inside. */
  color: Float32Array;
}

/** Copies of chunks, by their indices, from which pieces are put together. */
export class ChunkStore {
  private readonly chunks: ChunkData[] = [];
  private readonly interiors: THREE.Material[] = [];

  constructor(
    private readonly materialTable: MaterialTable,
    private readonly interior?: ShatterOptions["interior"],
  ) {}

  /** The pieces of a split begin at `first`, and have the interior colour of their `parent`. */
  add(breakable: Breakable, first = 0, parent?: number): void {
    const { chunkCount } = breakable.info;
    const meshLists = Array.from({ length: chunkCount }, (_, i) => breakable.meshes(i));
    const colors = parent === undefined ? breakable.interiorColors(this.albedosOf(meshLists.flat())) : null;
    meshLists.forEach((meshes, i) => {
      const chunk = breakable.chunk(i);
      const hulls = chunk.colliderCount ? breakable.colliders(i).map((collider) => collider.vertices) : [];
      const color = colors?.subarray(3 * i, 3 * i + 3) ?? this.chunks[parent ?? 0].color;
      this.chunks[first + i] = { ...chunk, meshes, hulls, color };
      for (const mesh of meshes.filter(({ renderMaterial }) => renderMaterial === INTERIOR)) {
        this.interiors[chunk.material] ??=
          this.givenInterior(chunk.material) ?? interiorOf(breakable.material(chunk.material), Boolean(mesh.tangents));
        if (!this.givenInterior(chunk.material)) paint(mesh, color);
      }
    });
  }

  private givenInterior(material: number): THREE.Material | undefined {
    return Array.isArray(this.interior) ? this.interior[material] : this.interior;
  }

  /** By render material. Those with an absurdly high number tint nothing. */
  private albedosOf(meshes: Mesh[]): AlbedoInput[] {
    const albedos: AlbedoInput[] = [];
    for (const { renderMaterial, material } of meshes)
      if (renderMaterial < MAX_ALBEDOS && !this.givenInterior(material))
        albedos[renderMaterial] ??= albedoOf(this.materialTable.get(renderMaterial));
    return Array.from(albedos, (albedo) => albedo ?? {});
  }

  centreOf(index: number): THREE.Vector3Like {
    return this.chunks[index].centre;
  }

  forget(index: number): void {
    Object.assign(this.chunks[index], { meshes: [], hulls: [] });
  }

  /** Gives a piece the geometry, hulls and mass of some chunks, around `origin` in the model's space. */
  fill(piece: Piece, indices: number[], origin: THREE.Vector3Like): void {
    const chunks = indices.map((index) => this.chunks[index]);
    const geometry = verticesOf(chunks.flatMap((chunk) => chunk.meshes));
    const positions = geometry.attributes.position.array as Float32Array;
    const draws: Draw[] = [];
    let firstVertex = 0;
    piece.hulls = [];
    for (const { centre, meshes, hulls, material } of chunks) {
      const offset = new THREE.Vector3().subVectors(centre, origin);
      for (const { renderMaterial, opacity, indices, positions: source } of meshes) {
        const look = renderMaterial === INTERIOR ? this.interiors[material] : this.materialTable.get(renderMaterial);
        if (opacity !== "invisible") draws.push({ material: look, indices, firstVertex });
        translate(positions.subarray(3 * firstVertex, 3 * firstVertex + source.length), offset);
        firstVertex += source.length / 3;
      }
      piece.hulls.push(...hulls.map((hull) => translate(hull.slice(), offset)));
    }
    piece.geometry.dispose();
    piece.material = setDraws((piece.geometry = geometry), draws);
    piece.mass = chunks.reduce((sum, chunk) => sum + chunk.mass, 0);
  }
}

/** Breaks all that `object` shows into pieces that stand where it does, in the world's space. It is left as it is. */
export function shatter(object: THREE.Object3D, options: ShatterOptions = {}): Piece[] {
  const materialTable = new MaterialTable();
  const store = new ChunkStore(materialTable, options.interior);
  const shadows = shadowsOf(object);
  return withTemporary(fractureObject(object, options, materialTable), (breakable) => {
    store.add(breakable);
    return Array.from({ length: breakable.info.chunkCount }, (_, chunk) => {
      const piece = new Piece(undefined, []);
      store.fill(piece, [chunk], store.centreOf(chunk));
      piece.position.copy(store.centreOf(chunk));
      return Object.assign(piece, shadows);
    });
  });
}
