// Between three.js skinned models and Sunder's parts.
import * as THREE from "three";
import { NONE } from "../mesh.js";
import { merge, Part, type PartData } from "../part.js";
import type { BoneInput, JointInput, MorphSourceInput, SkinnedMeshInput } from "../raw/generated-types.js";
import { withTemporary } from "../raw/handle.js";
import { refuse } from "../raw/runtime.js";
import {
  drawOf,
  drawsOf,
  floatsOf,
  type IndexSpan,
  inverseWorldTransformOf,
  isSkinned,
  meshesBelow,
} from "./geometry.js";
import { MaterialTable, setDraws, shadowsOf, verticesOf } from "./geometry.js";

/** A model's bones, with the nodes that carry them. Its space is that of `root`, but in the world's units. */
export class Rig {
  /** Each after its parent. */
  readonly nodes: THREE.Object3D[] = [];
  readonly meshes: THREE.Mesh[];
  private readonly bones: Set<THREE.Object3D>;

  constructor(readonly root: THREE.Object3D) {
    this.meshes = meshesBelow(root);
    this.bones = new Set(this.meshes.filter(isSkinned).flatMap((mesh) => mesh.skeleton.bones));
    if (!this.bones.size) refuse("there is no SkinnedMesh in this object");
    this.bones.forEach((bone) => this.include(bone));
  }

  /** Sixteen numbers for each node, as they are now posed. */
  matrices(): Float32Array {
    const intoModel = inverseWorldTransformOf(this.root);
    const matrices = new Float32Array(16 * this.nodes.length);
    const matrix = new THREE.Matrix4();
    this.nodes.forEach((node, i) => {
      node.updateWorldMatrix(this.parentOf(node) === NONE, false);
      matrix.multiplyMatrices(intoModel, node.matrixWorld).toArray(matrices, 16 * i);
    });
    return matrices;
  }

  /** Its present pose becomes the part's rest pose. */
  toPart(materialTable: MaterialTable): Part {
    const skins = this.meshes.flatMap((mesh) => {
      const skin = { ...this.bindingOf(mesh), morphs: morphsOf(mesh), name: mesh.name };
      return drawsOf(mesh, materialTable).map((draw) => ({ ...skin, mesh: draw }));
    });
    return Part.create(
      this.nodes.map((node) => this.boneOf(node)),
      skins,
    );
  }

  private include(node: THREE.Object3D): void {
    if (this.nodes.includes(node)) return;
    if (node !== this.root && node.parent && !(node.parent as THREE.Scene).isScene) this.include(node.parent);
    this.nodes.push(node);
  }

  private parentOf({ parent }: THREE.Object3D): number {
    return parent && this.nodes.includes(parent) ? this.nodes.indexOf(parent) : NONE;
  }

  private boneOf(node: THREE.Object3D): BoneInput {
    const parent = this.parentOf(node);
    const rest = { translation: new THREE.Vector3(), rotation: new THREE.Quaternion(), scale: new THREE.Vector3() };
    const local = parent === NONE ? inverseWorldTransformOf(this.root).multiply(node.matrixWorld) : node.matrix;
    local.decompose(rest.translation, rest.rotation, rest.scale);
    rest.rotation.normalize();
    return { name: node.name || `bone ${this.nodes.indexOf(node)}`, parent, rest, isHelper: !this.bones.has(node) };
  }

  private bindingOf(mesh: THREE.Mesh): SkinnedMeshInput {
    if (!isSkinned(mesh)) return { joints: [this.carrierOf(mesh)] };
    const { skeleton, bindMatrix, geometry } = mesh;
    return {
      joints: skeleton.bones.map((bone, i) => ({
        bone: this.nodes.indexOf(bone),
        inverseBind: skeleton.boneInverses[i].clone().multiply(bindMatrix).elements,
      })),
      jointIndices: geometry.attributes.skinIndex && [floatsOf(geometry.attributes.skinIndex, 4)],
      weights: geometry.attributes.skinWeight && [floatsOf(geometry.attributes.skinWeight, 4)],
    };
  }

  /** A rigid mesh hangs on the nearest node above it. */
  private carrierOf(mesh: THREE.Mesh): JointInput {
    let node: THREE.Object3D | null = mesh;
    while (node && !this.nodes.includes(node)) node = node.parent;
    node ??= this.nodes[0];
    const inverseBind = node.matrixWorld.clone().invert().multiply(mesh.matrixWorld).elements;
    return { bone: this.nodes.indexOf(node), inverseBind };
  }
}

function morphsOf({ geometry, morphTargetDictionary, morphTargetInfluences }: THREE.Mesh): MorphSourceInput[] {
  const offsets = (name: "position" | "normal", index: number): Float32Array | undefined => {
    const target = geometry.morphAttributes[name]?.[index];
    if (!target || geometry.morphTargetsRelative) return target && floatsOf(target, 3);
    const base = floatsOf(geometry.attributes[name], 3);
    return floatsOf(target, 3).map((value, i) => value - base[i]);
  };
  return Object.entries(morphTargetDictionary ?? {}).map(([name, index]) => ({
    name,
    weight: morphTargetInfluences?.[index],
    positions: offsets("position", index),
    normals: offsets("normal", index),
  }));
}

/** three.js skins with four influences, so the heaviest four share out the rest. */
function setInfluences(geometry: THREE.BufferGeometry, { jointIndices, weights, influenceCount }: PartData): void {
  const isKept = (_: number, i: number): boolean => i % influenceCount < 4;
  const kept = weights.filter(isKept);
  const shares = kept.map((weight, i) => weight / kept.subarray(i & ~3, (i & ~3) + 4).reduce((sum, one) => sum + one));
  geometry.setAttribute("skinIndex", new THREE.BufferAttribute(jointIndices.filter(isKept), 4));
  geometry.setAttribute("skinWeight", new THREE.BufferAttribute(influenceCount === 4 ? kept : shares, 4));
}

function setMorphs(geometry: THREE.BufferGeometry, { morphs, mesh }: PartData): void {
  geometry.morphTargetsRelative = true;
  for (const kind of morphs.length ? (["position", "normal"] as const) : [])
    geometry.morphAttributes[kind] = morphs.map(({ name, offsets }) => {
      const target = new THREE.BufferAttribute(new Float32Array(mesh.positions.length), 3);
      for (const { vertex, [kind]: offset } of offsets) target.setXYZ(vertex, offset.x, offset.y, offset.z);
      return Object.assign(target, { name: name ?? "" });
    });
}

/** Draws a part with the bones of a three.js model, so that whatever animates that one moves this too. */
export class PartMesh extends THREE.SkinnedMesh<THREE.BufferGeometry, THREE.Material[]> {
  /** `nodes` stand for the part's bones. */
  setPart(data: PartData, nodes: THREE.Object3D[]): void {
    const weights = this.morphTargetInfluences;
    this.geometry.dispose();
    this.geometry = verticesOf([data.mesh]);
    setInfluences(this.geometry, data);
    setMorphs(this.geometry, data);
    this.updateMorphTargets();
    if (data.morphs.length) this.morphTargetInfluences = weights ?? data.morphs.map((morph) => morph.weight);
    this.skeleton?.dispose();
    const bones = data.joints.map((joint) => nodes[joint.bone] as THREE.Bone);
    const inverses = data.joints.map((joint) => new THREE.Matrix4().fromArray(joint.inverseBind));
    this.bind(new THREE.Skeleton(bones, inverses), new THREE.Matrix4());
    this.frustumCulled = false;
  }

  show(data: PartData, spans: IndexSpan[], materialTable: MaterialTable): void {
    // Only this makes the renderer free the old index buffer.
    this.geometry.dispose();
    this.material = setDraws(
      this.geometry,
      spans.map((span) => drawOf(data.mesh, span, materialTable)),
    );
  }

  /** Its bounds follow the pose, where three.js would keep the first that it computed. */
  override raycast(raycaster: THREE.Raycaster, intersections: THREE.Intersection[]): void {
    this.computeBoundingSphere();
    super.raycast(raycaster, intersections);
  }
}

/** Hangs a new bone under the leader's for each that only other parts have. */
function extendNodes(leader: Rig, { bones }: PartData): THREE.Object3D[] {
  const nodes = [...leader.nodes];
  for (const { name, parent, rest } of bones.slice(nodes.length)) {
    const bone = Object.assign(new THREE.Bone(), { name: name ?? "" });
    bone.position.copy(rest.translation);
    bone.quaternion.copy(rest.rotation);
    bone.scale.copy(rest.scale);
    (nodes[parent] ?? leader.root).add(bone);
    nodes.push(bone);
  }
  return nodes;
}

/**
 * Makes one mesh of several skinned models, with a draw call for each material. It follows the bones of the
 * first, to which the others' are matched by name. Add it to the scene, and hide the meshes that it replaces.
 */
export function mergeSkinned(models: THREE.Object3D[]): THREE.SkinnedMesh {
  if (!Array.isArray(models) || !models.length) refuse("mergeSkinned takes an array of models, the leader first");
  const materialTable = new MaterialTable();
  const rigs = models.map((model) => new Rig(model));
  const parts: Part[] = [];
  try {
    for (const rig of rigs) parts.push(rig.toPart(materialTable));
    const data = withTemporary(merge(parts), (merged) => merged.read());
    const mesh = Object.assign(new PartMesh(undefined, []), shadowsOf(models[0]));
    mesh.setPart(data, extendNodes(rigs[0], data));
    mesh.show(data, data.sections, materialTable);
    return mesh;
  } finally {
    for (const part of parts) part.dispose();
  }
}
