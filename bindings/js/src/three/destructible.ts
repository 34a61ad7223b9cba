// A structure as three.js meshes: one for each island.
import * as THREE from "three";
import type { Breakable } from "../fracture.js";
import type { BladeInput, DamageInput, StructureEvent, StructureOptions } from "../raw/generated-types.js";
import { withTemporary } from "../raw/handle.js";
import { refuse } from "../raw/runtime.js";
import { BondGraph, type IslandId, type StressOptions, Structure } from "../structure.js";
import { crackGeometry, crackMaterial } from "./cracks.js";
import { meshesBelow, MaterialTable, type Shadows, shadowsOf } from "./geometry.js";
import { ChunkStore, fractureObject, Piece, type ShatterOptions } from "./shatter.js";

/** Chunks that are still bonded to each other: one rigid body. Move it as your physics engine says. */
export class IslandMesh extends Piece {
  island: IslandId = 0n;
  anchored = false;
  /** Where its origin lies in the structure's space. */
  readonly centre = new THREE.Vector3();
  /** The island that it came off. It starts where that one carried it. */
  source: IslandMesh | null = null;
  /** Its child that draws its cracks, while it has any. */
  cracks: THREE.Mesh | null = null;

  /** The matrix from the world's space into the structure's, as this island now carries it. */
  intoStructure(): THREE.Matrix4 {
    this.updateWorldMatrix(true, false);
    return new THREE.Matrix4().makeTranslation(this.centre).multiply(this.matrixWorld.clone().invert());
  }
}

export interface DestructibleOptions extends ShatterOptions {
  graph?: StressOptions;
  structure?: StructureOptions;
  /** The look of the cracks over worn and broken bonds, or false for none. By default they are dark. */
  cracks?: THREE.Material | false;
  /**
   * Baked chunks, in place of a fracture and its options. The object then gives its place in the world, and the
   * materials, which are matched by name.
   */
  breakable?: Breakable;
}

export interface IslandChanges {
  /** Each needs a body. */
  added: IslandMesh[];
  /** These have other chunks, and with them another origin, mass and hulls. */
  changed: IslandMesh[];
  /** These have no chunks left, and have been taken out of the group. */
  removed: IslandMesh[];
  events: StructureEvent[];
}

const POINTS = ["point", "end"];
const DIRECTIONS = ["normal", "impulse", "sweep"];
const LENGTHS = ["radius"];

function transformed<T extends object>(shape: T, matrix: THREE.Matrix4): T {
  const rotationPart = new THREE.Matrix3().setFromMatrix4(matrix);
  const fields = Object.entries({ point: new THREE.Vector3(), ...shape }).map(([name, value]) => {
    if (value && POINTS.includes(name)) return [name, new THREE.Vector3().copy(value).applyMatrix4(matrix)];
    if (value && LENGTHS.includes(name)) return [name, Number(value) * matrix.getMaxScaleOnAxis()];
    return [
      name,
      value && DIRECTIONS.includes(name) ? new THREE.Vector3().copy(value).applyMatrix3(rotationPart) : value,
    ];
  });
  return Object.fromEntries(fields) as T;
}

/** A model that takes damage and collapses under its own weight. It stands where its source did. */
export class Destructible extends THREE.Group {
  /** For anchors, loads and bonds, in the space of the intact model. */
  readonly structure: Structure;
  readonly islands = new Map<IslandId, IslandMesh>();
  private readonly store: ChunkStore;
  private readonly shadows: Shadows;
  private crackLook?: THREE.Material | false;
  private wearVersion = 0;

  /** Fractures `object`, which is left as it is. */
  constructor(object: THREE.Object3D, options: DestructibleOptions = {}) {
    super();
    const { graph, structure, cracks, breakable: baked, ...rest } = options;
    const unused = baked && Object.keys(rest).find((name) => name !== "interior");
    if (unused) refuse(`a baked breakable is not fractured again, so it takes no option "${unused}"`);
    const materialTable = new MaterialTable();
    const breakable = baked ?? fractureObject(object, rest, materialTable);
    try {
      if (baked) matchByName(materialTable, baked, object);
      this.store = new ChunkStore(materialTable, options.interior);
      this.store.add(breakable);
      this.structure = withTemporary(new BondGraph(breakable, graph), (shared) => new Structure(shared, structure));
    } finally {
      if (!baked) breakable.dispose();
    }
    if (baked) this.applyMatrix4(object.matrixWorld);
    this.shadows = shadowsOf(object);
    this.crackLook = cracks;
    for (const id of this.structure.islands()) this.refresh(this.addIsland(id, null));
  }

  /** Damages every island, or only one, wherever it now is. Points and directions are in the world's space. */
  damage(damage: Omit<DamageInput, "island">, only?: IslandMesh): void {
    for (const mesh of this.targets(only))
      this.structure.damage({ ...transformed(damage, mesh.intoStructure()), island: mesh.island });
  }

  /** Cuts as `damage` damages. Returns false if the blade missed. */
  slice(blade: BladeInput, only?: IslandMesh): boolean {
    const cut = (mesh: IslandMesh): boolean =>
      this.structure.slice(transformed(blade, mesh.intoStructure()), mesh.island);
    return this.targets(only).filter(cut).length > 0;
  }

  /** Call it each frame. `budget` is about the microseconds to spend on stress. */
  update(budget?: number): IslandChanges {
    const events = this.structure.update(budget);
    const added: IslandMesh[] = [];
    const touched = new Set<IslandId | null>();
    for (const { kind, island, parent, split } of events) {
      if (kind === "chunkSplit") touched.add(this.storeSplit(split));
      if (kind !== "islandFreed" && kind !== "islandSplit") continue;
      touched.add(parent);
      if (!this.islands.has(island)) added.push(this.addIsland(island, this.islands.get(parent) ?? null));
    }
    const living = new Set(touched.size ? this.structure.islands() : []);
    const older = [...this.islands.values()].filter((mesh) => touched.has(mesh.island) && !added.includes(mesh));
    const removed = older.filter((mesh) => !living.has(mesh.island));
    const changed = older.filter((mesh) => living.has(mesh.island));
    for (const mesh of removed) this.drop(mesh);
    for (const mesh of [...added, ...changed]) this.refresh(mesh);
    this.refreshCracks();
    return { added, changed, removed, events };
  }

  /** Takes debris away for good. */
  removeIsland(mesh: IslandMesh): void {
    for (const chunk of this.structure.chunksOf(mesh.island)) this.store.forget(chunk);
    this.structure.removeIsland(mesh.island);
    this.drop(mesh);
  }

  /** Frees the structure and the geometry. Materials are yours. */
  dispose(): void {
    for (const mesh of this.islands.values()) this.drop(mesh);
    this.structure.dispose();
  }

  /** It has state that cannot be shared. */
  clone(): never {
    refuse("a Destructible cannot be cloned; make another from the same model or breakable");
  }

  private targets(only?: IslandMesh): IslandMesh[] {
    void this.structure.info; // This throws once it is disposed of.
    return only ? [only] : [...this.islands.values()];
  }

  private drop(mesh: IslandMesh): void {
    this.islands.delete(mesh.island);
    mesh.cracks?.geometry.dispose();
    mesh.removeFromParent().geometry.dispose();
  }

  /** Returns the island that now holds its first child. */
  private storeSplit(index: number): IslandId | null {
    const { pieces, chunk, firstChunk } = this.structure.split(index);
    if (pieces) withTemporary(pieces, () => this.store.add(pieces, firstChunk, chunk));
    this.store.forget(chunk);
    return this.structure.islandOf(firstChunk);
  }

  private addIsland(island: IslandId, source: IslandMesh | null): IslandMesh {
    const mesh = Object.assign(new IslandMesh(undefined, []), { island, source }, this.shadows);
    if (source) {
      mesh.centre.copy(source.centre);
      mesh.position.copy(source.position);
      mesh.quaternion.copy(source.quaternion);
    }
    this.islands.set(island, mesh);
    this.add(mesh);
    return mesh;
  }

  private refreshCracks(): void {
    const { wearVersion } = this.structure.info;
    if (this.crackLook === false || wearVersion === this.wearVersion) return;
    this.wearVersion = wearVersion;
    const cracks = this.structure.cracks();
    const edgesOf = new Map([...this.islands.keys()].map((island): [IslandId | null, number[]] => [island, []]));
    let edges: number[] | undefined;
    cracks.chunks.forEach((chunk, i) => {
      if (chunk !== cracks.chunks[i - 1]) edges = edgesOf.get(this.structure.islandOf(chunk));
      edges?.push(i);
    });
    for (const mesh of this.islands.values()) {
      mesh.cracks?.removeFromParent().geometry.dispose();
      mesh.cracks = null;
      const own = edgesOf.get(mesh.island);
      if (!own?.length) continue;
      const offsetOf = (chunk: number): number[] =>
        new THREE.Vector3().subVectors(this.store.centreOf(chunk), mesh.centre).toArray();
      mesh.cracks = new THREE.Mesh(
        crackGeometry(cracks, own, offsetOf),
        (this.crackLook ||= crackMaterial(cracks.color)),
      );
      mesh.cracks.raycast = (): void => {};
      mesh.add(mesh.cracks);
    }
  }

  /** Moves its origin to the new centre of mass, and leaves its chunks where they are. */
  private refresh(mesh: IslandMesh): void {
    const { centre, anchored } = this.structure.island(mesh.island);
    mesh.position.add(new THREE.Vector3().subVectors(centre, mesh.centre).applyQuaternion(mesh.quaternion));
    mesh.centre.copy(centre);
    mesh.anchored = anchored;
    this.store.fill(mesh, this.structure.chunksOf(mesh.island), centre);
  }
}

/** Gives each render material of a baked breakable the material of that name in `object`, or else its first. */
function matchByName(materialTable: MaterialTable, breakable: Breakable, object: THREE.Object3D): void {
  const materials = meshesBelow(object).flatMap((mesh) => mesh.material);
  for (let chunk = 0, { chunkCount } = breakable.info; materials.length && chunk < chunkCount; chunk++)
    for (const { renderMaterial, renderMaterialName } of breakable.meshes(chunk))
      materialTable.set(renderMaterial, materials.find(({ name }) => name === renderMaterialName) ?? materials[0]);
}
