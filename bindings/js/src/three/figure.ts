// A character as a three.js skinned mesh, whose limbs come off as pieces.
import * as THREE from "three";
import { Character, CharacterAsset, type CharacterAssetSettings, type LimbRagdoll } from "../character.js";
import { CORE, INTERIOR } from "../mesh.js";
import type { PartData } from "../part.js";
import type { Limb } from "../raw/generated-types.js";
import { withTemporary } from "../raw/handle.js";
import { refuse } from "../raw/runtime.js";
import {
  allMeshesBelow,
  drawOf,
  inverseWorldTransformOf,
  MaterialTable,
  worldTransformOf,
  setDraws,
  shadowsOf,
  verticesOf,
} from "./geometry.js";
import { albedoOf, interiorMaterial, metalnessMapOf } from "./interiors.js";
import { hullOf, JointedLimb } from "./limb.js";
import { PartMesh, Rig } from "./rig.js";
import { Piece } from "./shatter.js";
import { WoundMaterials } from "./wounds.js";

export interface FigureOptions extends Omit<CharacterAssetSettings, "interior"> {
  /** What stumps, cuts and wounds show, or a material for their muscle. Give that `vertexColors`. */
  interior?: CharacterAssetSettings["interior"] | THREE.Material;
  /** Replaces Sunder's texture of muscle. It should repeat, as its UVs do 8 times in a metre. */
  interiorTexture?: THREE.Texture;
  /** Carves the wounds of hits too, where a shader would draw them. That is slow, but the WebGPU renderer needs it. */
  carvesHits?: boolean;
}

/** The materials of muscle and of bone, or of their like in a machine. */
function tissueMaterials({ settings }: CharacterAsset, hasTangents: boolean, map?: THREE.Texture): THREE.Material[] {
  const isMachine = settings.interior === "machine";
  const muscle = interiorMaterial(
    isMachine ? "mechanism" : "muscle",
    map ? [1, 1, 1] : settings.interiorColor,
    hasTangents,
  );
  const core = interiorMaterial(isMachine ? "plating" : "bone", settings.coreColor, hasTangents);
  if (map) Object.assign(muscle, { map, normalMap: null });
  return [muscle, core].map((material) => Object.assign(material, { vertexColors: true }));
}

/** Tells the bake which surfaces may be clothes, armour or hair. A metalness map may leave any part of one not metal. */
function describeMaterials(materials: THREE.Material[]): CharacterAssetSettings {
  const idsOf = (test: (look: Partial<THREE.MeshStandardMaterial>) => boolean): number[] =>
    materials.flatMap((look, id) => (test(look as THREE.MeshStandardMaterial) ? [id] : []));
  return {
    albedos: Array.from(materials, albedoOf),
    metalnessMaps: Array.from(materials, metalnessMapOf),
    metalMaterials: idsOf(({ metalness = 0, metalnessMap }) => metalness > 0.5 && !metalnessMap),
    seeThroughMaterials: idsOf(({ transparent = false, alphaTest = 0 }) => transparent || alphaTest > 0),
  };
}

/**
 * Stands in for the meshes of a skinned model, rigid ones on its bones too, and hides them until it is disposed
 * of. Add it to the scene, and go on moving and animating the model. Scale the model first.
 */
export class Figure extends PartMesh {
  /** Sever, slice, wound and hit it here, in the world's space. The next update shows the result. */
  readonly character: Character;
  /** An update calls this once the figure can no longer stand. */
  onCannotStand?: () => void;
  private readonly rig: Rig;
  private readonly materialTable = new MaterialTable();
  private readonly layerMasks: Map<THREE.Mesh, number>;
  private readonly woundMaterials?: WoundMaterials;
  private data?: PartData;
  private wasMaimed = false;
  private hadWounds = false;
  private shownVersion = -1;

  constructor(
    model: THREE.Object3D,
    { interior, interiorTexture, carvesHits = false, ...settings }: FigureOptions = {},
  ) {
    super(undefined, []);
    this.rig = new Rig(model);
    const [kind, given] = typeof interior === "object" ? [undefined, interior] : [interior, undefined];
    const asset = withTemporary(this.rig.toPart(this.materialTable), (part) =>
      CharacterAsset.create(part, { ...describeMaterials(this.materialTable.materials), ...settings, interior: kind }),
    );
    const hasTangents = this.rig.meshes.some(({ geometry }) => geometry.hasAttribute("tangent"));
    const [muscle, core] = tissueMaterials(asset, hasTangents, interiorTexture);
    this.materialTable.set(INTERIOR, given ?? muscle);
    this.materialTable.set(CORE, core);
    this.character = withTemporary(asset, () => new Character(asset, settings.seed));
    this.character.carvesWounds = true;
    this.woundMaterials = carvesHits ? undefined : new WoundMaterials(given ?? muscle, core, kind === "machine");
    Object.assign(this, shadowsOf(model));
    // By layers, because bones and this figure may hang below a mesh, and would vanish with it.
    this.layerMasks = new Map(allMeshesBelow(model).map((mesh) => [mesh, mesh.layers.mask]));
    for (const mesh of this.layerMasks.keys()) mesh.layers.disableAll();
    this.update(0);
  }

  /** Call it each frame after animating, with the seconds since the last. It takes the events, and returns the limbs. */
  update(seconds: number): Piece[] {
    const events = this.character.takeEvents();
    const limbs = events.flatMap(({ shownLimb, ragdoll }) => (shownLimb ? [this.pieceOf(shownLimb, ragdoll)] : []));
    const version = this.woundMaterials ? this.character.meshVersion : this.character.version;
    const hasWounds = this.character.wounds().length > 0;
    if (version !== this.shownVersion || hasWounds !== this.hadWounds) this.refresh(hasWounds);
    [this.shownVersion, this.hadWounds] = [version, hasWounds];
    this.followMorphs();
    const morphWeights = this.morphTargetInfluences;
    this.character.setPose({
      transform: worldTransformOf(this.rig.root),
      matrices: this.rig.matrices(),
      morphWeights,
      seconds,
    });
    if (hasWounds) this.followWounds();
    if (events.some(({ kind }) => kind === "cannotStand")) this.onCannotStand?.();
    return limbs;
  }

  /** Frees the character and the geometry, and shows the model's own meshes again. */
  dispose(): void {
    for (const [mesh, mask] of this.layerMasks) mesh.layers.mask |= mask;
    this.removeFromParent().geometry.dispose();
    this.skeleton.dispose();
    this.woundMaterials?.dispose();
    this.character.dispose();
  }

  /** It has state that cannot be shared. */
  clone(): never {
    refuse("a Figure cannot be cloned; clone its model, and make another");
  }

  private refresh(hasWounds: boolean): void {
    const { character, woundMaterials } = this;
    const isMaimed = character.isMaimed || (hasWounds && !woundMaterials);
    if (!this.data || isMaimed || this.wasMaimed)
      this.setPart(
        (this.data = isMaimed ? character.shownPart(!woundMaterials) : this.character.layers()[0]),
        this.rig.nodes,
      );
    this.show(this.data, isMaimed ? this.data.sections : this.character.ranges(), this.materialTable);
    if (hasWounds && woundMaterials)
      this.material = this.material.map((look) => {
        const id = this.materialTable.materials.indexOf(look);
        return id < 0 ? look : woundMaterials.copyOf(look, character.coveringOf(id));
      });
    this.wasMaimed = isMaimed;
  }

  private followWounds(): void {
    this.updateWorldMatrix(true, false);
    this.woundMaterials?.update(
      this.character.wounds(),
      inverseWorldTransformOf(this.rig.root).multiply(this.matrixWorld),
    );
  }

  private followMorphs(): void {
    const { morphTargetDictionary: slots = {}, morphTargetInfluences: weights = [] } = this;
    for (const { morphTargetDictionary = {}, morphTargetInfluences = [] } of this.rig.meshes)
      for (const [name, index] of Object.entries(morphTargetDictionary))
        if (name in slots) weights[slots[name]] = morphTargetInfluences[index];
  }

  private pieceOf(
    { mesh, sections, shapes, transform, mass, velocity, angularVelocity }: Limb,
    ragdoll: LimbRagdoll | null,
  ): Piece {
    const geometry = verticesOf([mesh]);
    const draws = sections.map((section) => drawOf(mesh, section, this.materialTable));
    const piece = new Piece(geometry, setDraws(geometry, draws));
    piece.position.copy(transform.position);
    piece.quaternion.copy(transform.rotation);
    piece.velocity.copy(velocity);
    piece.angularVelocity.copy(angularVelocity);
    if (ragdoll) {
      piece.jointed = Object.assign(new JointedLimb(ragdoll, this.materialTable), shadowsOf(this));
      piece.jointed.position.copy(piece.position);
      piece.jointed.quaternion.copy(piece.quaternion);
    }
    const hulls = shapes.map(hullOf);
    return Object.assign(piece, {
      hulls,
      mass: mass.mass,
      castShadow: this.castShadow,
      receiveShadow: this.receiveShadow,
    });
  }
}
