// Between three.js geometry and Sunder's meshes.
import * as THREE from "three";
import type { Mesh, MeshInput } from "../mesh.js";
import type { Section } from "../raw/generated-types.js";
import { refuse } from "../raw/runtime.js";
import { findOmitted } from "./omissions.js";

type Attribute = THREE.BufferAttribute | THREE.InterleavedBufferAttribute;

const UV_NAMES = ["uv", "uv1", "uv2", "uv3"];

/** Packed floats, whatever the attribute's type and layout. Missing components, such as alpha, are 1. */
export function floatsOf(attribute: Attribute, width: number): Float32Array {
  const { array, itemSize, count } = attribute;
  if (array instanceof Float32Array && itemSize === width && !("data" in attribute)) return array;
  const floats = new Float32Array(width * count).fill(1);
  for (let vertex = 0; vertex < count; vertex++)
    for (let k = 0; k < Math.min(width, itemSize); k++) floats[width * vertex + k] = attribute.getComponent(vertex, k);
  return floats;
}

/** Numbers three.js materials, so that they can pass through the core as render materials. */
export class MaterialTable {
  readonly materials: THREE.Material[] = [];
  private readonly added = new Map<number, THREE.Material>();

  idOf(material: THREE.Material): number {
    if (!this.materials.includes(material)) this.materials.push(material);
    return this.materials.indexOf(material);
  }

  /** Gives a look to a render material that Sunder adds. */
  set(id: number, material: THREE.Material): void {
    this.added.set(id, material);
  }

  get(id: number): THREE.Material {
    const material = this.added.get(id) ?? this.materials[id] ?? plainMaterial([0.6, 0.6, 0.6]);
    if (!this.materials[id]) this.set(id, material);
    return material;
  }
}

function plainMaterial([red, green, blue]: number[]): THREE.Material {
  return new THREE.MeshStandardMaterial({ color: new THREE.Color(red, green, blue), roughness: 0.95 });
}

/** The visible meshes at and below `root`, and all levels of a THREE.LOD, which shows one at a time. */
export function allMeshesBelow(root: THREE.Object3D): THREE.Mesh[] {
  if (!root?.isObject3D) refuse("the model must be a THREE.Object3D, such as a Mesh or a glTF's scene");
  root.updateWorldMatrix(true, false);
  root.updateMatrixWorld(true); // Only this one brings a skinned mesh's bind matrix up to date.
  const found: THREE.Mesh[] = [];
  const visit = (node: THREE.Object3D): void => {
    if ("isBatchedMesh" in node) refuse("a BatchedMesh is not read; give a Mesh or an InstancedMesh");
    if ((node as THREE.Mesh).isMesh && (node as THREE.Mesh).geometry.hasAttribute("position"))
      found.push(node as THREE.Mesh);
    node.children.filter((child) => child.visible || "isLOD" in node).forEach(visit);
  };
  visit(root);
  return found;
}

/** Those meshes, without lower levels of detail and collision proxies. */
export function meshesBelow(root: THREE.Object3D): THREE.Mesh[] {
  const meshes = allMeshesBelow(root);
  const omitted = findOmitted(root, meshes);
  return meshes.filter((mesh) => !omitted.has(mesh));
}

function attributesOf({ attributes }: THREE.BufferGeometry): MeshInput {
  const optional = (name: string, width: number): Float32Array | undefined =>
    attributes[name] && floatsOf(attributes[name], width);
  return {
    positions: floatsOf(attributes.position, 3),
    normals: optional("normal", 3),
    tangents: optional("tangent", 4),
    uvs: UV_NAMES.flatMap((name) => optional(name, 2) ?? []),
    colors: attributes.color ? [floatsOf(attributes.color, 4)] : [],
  };
}

function opacityOf(look: THREE.Material): MeshInput["opacity"] {
  const { map, alphaMap, transmission = 0 } = look as Partial<THREE.MeshPhysicalMaterial>;
  if (transmission > 0 || (look.transparent && look.opacity < 1)) return "seeThrough";
  const readsAlpha = look.transparent || look.alphaTest > 0 || look.alphaHash;
  return readsAlpha && (map || alphaMap || look.vertexColors) ? "cutOut" : "opaque";
}

/** One mesh for each draw call, in the geometry's own space. */
export function drawsOf({ geometry, material }: THREE.Mesh, materialTable: MaterialTable): MeshInput[] {
  const attributes = attributesOf(geometry);
  const indices = geometry.index?.array ?? new Uint32Array(attributes.positions.length / 3).map((_, i) => i);
  const { start, count } = geometry.drawRange;
  const groups = Array.isArray(material) ? geometry.groups : [{ start, count, materialIndex: 0 }];
  return groups.flatMap((group) => {
    const look = [material].flat()[group.materialIndex ?? 0];
    const drawn = indices.subarray(Math.max(start, group.start), Math.min(start + count, group.start + group.count));
    if (!look?.visible || !drawn.length) return [];
    return {
      ...attributes,
      indices: drawn,
      renderMaterial: materialTable.idOf(look),
      renderMaterialName: look.name || null,
      opacity: opacityOf(look),
      doubleSided: look.side === THREE.DoubleSide,
    };
  });
}

export const isSkinned = (mesh: THREE.Mesh): mesh is THREE.SkinnedMesh => "isSkinnedMesh" in mesh;

/** Its vertices as skinning and morphs now place them, in its own space. */
export function posedPositions(mesh: THREE.Mesh, matrix = new THREE.Matrix4()): Float32Array {
  const positions = new Float32Array(3 * mesh.geometry.attributes.position.count);
  const point = new THREE.Vector3();
  for (let i = 0; 3 * i < positions.length; i++)
    mesh
      .getVertexPosition(i, point)
      .applyMatrix4(matrix)
      .toArray(positions, 3 * i);
  return positions;
}

function placesOf(mesh: THREE.Mesh): THREE.Matrix4[] {
  if (!("isInstancedMesh" in mesh)) return [mesh.matrixWorld];
  const { count, instanceMatrix } = mesh as THREE.InstancedMesh;
  const instanceMatrixAt = (i: number): THREE.Matrix4 => new THREE.Matrix4().fromArray(instanceMatrix.array, 16 * i);
  return Array.from({ length: count }, (_, i) => instanceMatrixAt(i).premultiply(mesh.matrixWorld));
}

/** All that `root` shows, as it is now posed and in the world's space. `materialOf` says what each mesh is made of. */
export function toMeshes(
  root: THREE.Object3D,
  materialTable = new MaterialTable(),
  materialOf?: (mesh: THREE.Mesh) => number,
): MeshInput[] {
  return meshesBelow(root).flatMap((mesh) => {
    const isPosed = isSkinned(mesh) || mesh.morphTargetInfluences?.some(Boolean);
    const pose = isPosed && { positions: posedPositions(mesh), normals: undefined, tangents: undefined };
    const draws = drawsOf(mesh, materialTable).map((draw) => ({ ...draw, ...pose, material: materialOf?.(mesh) }));
    return placesOf(mesh).flatMap(({ elements }) => draws.map((draw) => ({ ...draw, transform: elements })));
  });
}

type Column = [name: string, width: number, pick: (mesh: Mesh) => Float32Array | undefined];

const COLUMNS: Column[] = [
  ["position", 3, (mesh) => mesh.positions],
  ["normal", 3, (mesh) => mesh.normals],
  ["tangent", 4, (mesh) => mesh.tangents],
  ["color", 4, (mesh) => mesh.colors[0]],
  ...UV_NAMES.map((name, set): Column => [name, 2, (mesh) => mesh.uvs[set]]),
];

/** The meshes' vertices, one after another. Where only some have an attribute, the rest get ones. */
export function verticesOf(meshes: Mesh[]): THREE.BufferGeometry {
  const geometry = new THREE.BufferGeometry();
  const total = meshes.reduce((sum, mesh) => sum + mesh.positions.length / 3, 0);
  for (const [name, width, pick] of COLUMNS) {
    if (name !== "position" && !meshes.some(pick)) continue;
    const floats = new Float32Array(width * total).fill(1);
    let first = 0;
    for (const mesh of meshes) {
      floats.set(pick(mesh) ?? [], width * first);
      first += mesh.positions.length / 3;
    }
    geometry.setAttribute(name, new THREE.BufferAttribute(floats, width));
  }
  return geometry;
}

/** Some triangles of one look, whose indices count from `firstVertex`. */
export interface Draw {
  material: THREE.Material;
  indices: Uint32Array;
  firstVertex: number;
}

/** Gives `geometry` its indices, in one group for each material, and returns those materials. */
export function setDraws(geometry: THREE.BufferGeometry, draws: Draw[]): THREE.Material[] {
  const materials = [...new Set(draws.map((draw) => draw.material))];
  const all = new Uint32Array(draws.reduce((sum, draw) => sum + draw.indices.length, 0));
  let end = 0;
  geometry.clearGroups();
  materials.forEach((material, slot) => {
    const start = end;
    for (const { indices, firstVertex } of draws.filter((draw) => draw.material === material))
      for (let i = 0; i < indices.length; i++) all[end++] = firstVertex + indices[i];
    geometry.addGroup(start, end - start, slot);
  });
  geometry.setIndex(new THREE.BufferAttribute(all, 1));
  return materials;
}

export type IndexSpan = Pick<Section, "renderMaterial" | "firstIndex" | "indexCount">;

export function drawOf(mesh: Mesh, span: IndexSpan, materialTable: MaterialTable): Draw {
  const indices = mesh.indices.subarray(span.firstIndex, span.firstIndex + span.indexCount);
  return { material: materialTable.get(span.renderMaterial), indices, firstVertex: 0 };
}

/** Moves packed points in place. */
export function translate(points: Float32Array, { x, y, z }: THREE.Vector3Like): Float32Array {
  const offset = [x, y, z];
  for (let i = 0; i < points.length; i += 3) for (let k = 0; k < 3; k++) points[i + k] += offset[k];
  return points;
}

/** Where an object stands in the world, without its scale. */
export function worldTransformOf(object: THREE.Object3D): { position: THREE.Vector3; rotation: THREE.Quaternion } {
  return {
    position: object.getWorldPosition(new THREE.Vector3()),
    rotation: object.getWorldQuaternion(new THREE.Quaternion()),
  };
}

/** The matrix from the world's space into that of `worldTransformOf(object)`. */
export function inverseWorldTransformOf(object: THREE.Object3D): THREE.Matrix4 {
  const { position, rotation } = worldTransformOf(object);
  return new THREE.Matrix4().compose(position, rotation, new THREE.Vector3(1, 1, 1)).invert();
}

export type Shadows = Pick<THREE.Object3D, "castShadow" | "receiveShadow">;

export function shadowsOf(root: THREE.Object3D): Shadows {
  const meshes = meshesBelow(root);
  return {
    castShadow: meshes.some((mesh) => mesh.castShadow),
    receiveShadow: meshes.some((mesh) => mesh.receiveShadow),
  };
}
