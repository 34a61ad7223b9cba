// Characters that take damage, lose limbs, and are cut and wounded.
import { NONE } from "./mesh.js";
import { checkPose, Part, type PartData, readPart } from "./part.js";
import { type Bytes, saveBytes, sized } from "./raw/calls.js";
import type * as types from "./raw/generated-types.js";
import * as c from "./raw/generated.js";
import { type Address, Handle, withTemporary } from "./raw/handle.js";
import { refuse } from "./raw/runtime.js";

/** Limbs are copied out after each call, so a pool holds only what one call makes. */
const POOL_LIMBS = 256;
const POOL_LARGEST_LIMBS = 8;
const POOL_SPARE_BYTES = 1 << 20;

const MAX_WOUNDS = 16;
const WOUND_FLOATS = 40;
const RANGE_WORDS = 4;

class LimbPool extends Handle {
  constructor(limbBytes: number) {
    super(
      "LimbPool",
      c.limbPoolCreate(POOL_LIMBS, POOL_LARGEST_LIMBS * limbBytes + POOL_SPARE_BYTES),
      c.limbPoolDestroy,
    );
  }
}

export type CharacterAssetSettings = Omit<
  types.CharacterAssetOptions,
  "leader" | "initialisesLater" | "hidesByScale" | "combine"
>;

/** A body with every damage level, cut and cap made in advance. Immutable, and shared by characters. */
export class CharacterAsset extends Handle {
  /** @internal */
  readonly pool: LimbPool;

  private constructor(address: Address) {
    super("CharacterAsset", address, c.characterAssetDestroy);
    this.pool = new LimbPool(c.characterAssetGetInfo(this).limbBytes);
    this.hold(this.pool);
  }

  /** By default every sizeable bone severs, and has three damage levels. It keeps nothing of `leader`. */
  static create(leader: Part, settings: CharacterAssetSettings = {}): CharacterAsset {
    return new CharacterAsset(c.characterAssetCreate({ ...settings, leader }));
  }

  static load(blob: Bytes): CharacterAsset {
    return new CharacterAsset(c.characterAssetLoad(...sized(blob)));
  }

  /** Its settings, with the rules that were made for it. */
  get settings(): Omit<types.CharacterAssetDesc, "leader"> {
    return c.characterAssetGetInfo(this).settings;
  }

  save(): Uint8Array {
    return saveBytes(c.characterAssetBlobSize(this), (...room) => c.characterAssetSave(this, ...room));
  }

  override dispose(): void {
    this.pool.dispose();
    super.dispose();
  }
}

export interface Pose {
  /** Into the world. */
  transform?: types.TransformInput;
  /** Sixteen numbers for each bone, in the model's space. Without them the bones stay as they were. */
  matrices?: ArrayLike<number>;
  morphWeights?: ArrayLike<number>;
  /** Since the last pose, which gives limbs their motion. With 0, the default, it is a jump. */
  seconds?: number;
}

/** Indices of one of `Character.layers()`. */
export interface IndexRange {
  layer: number;
  renderMaterial: number;
  firstIndex: number;
  indexCount: number;
}

/** A jointed limb as a skinned part in the limb's own space, with a body for each bone. */
export interface LimbRagdoll {
  part: PartData;
  physics: types.PhysicsAssetDesc;
}

export type CharacterEvent = Omit<types.CharacterEvent, "limb"> & {
  limb: types.Limb | null;
  /** The limb with its wounds carved, for a renderer without a wound shader. It is `limb` if that has none. */
  shownLimb: types.Limb | null;
  /** That limb with its bones and bodies, if it is jointed. */
  ragdoll: LimbRagdoll | null;
};

function readRagdoll(limb: Address): LimbRagdoll {
  return withTemporary(new Part(c.limbCopyPart(limb)), (part) => ({
    part: part.read(),
    physics: c.physicsAssetGetDesc(c.partGetInfo(part).physics) as types.PhysicsAssetDesc,
  }));
}

function readEventLimb(address: Address | null): Pick<CharacterEvent, "limb" | "shownLimb" | "ragdoll"> {
  const limb = address && c.readLimb(address);
  if (!limb) return { limb: null, shownLimb: null, ragdoll: null };
  const carved = limb.wounds.length ? c.limbCopyCarved(address) : null;
  try {
    return {
      limb,
      shownLimb: carved ? c.readLimb(carved) : limb,
      ragdoll: limb.bones.length ? readRagdoll(carved ?? address) : null,
    };
  } finally {
    c.limbCopyDestroy(carved);
  }
}

/** One live instance of an asset. Bones are named, and points are in the world's space. */
export class Character extends Handle {
  readonly #skeleton: PartData;
  #events: CharacterEvent[] = [];
  #woundCount = 0;
  /** Whether `wound()` carves a wound that does not say. */
  carvesWounds = false;

  constructor(asset: CharacterAsset, seed: number | bigint = 0) {
    const { part } = c.characterAssetGetInfo(asset ?? refuse("a character needs an asset"));
    super("Character", c.characterCreate({ asset, pool: asset.pool, seed }), c.characterDestroy, asset);
    if (!c.characterGetInfo(this).asset) c.characterInitialise(this, null);
    this.#skeleton = readPart(part);
  }

  /** Changes with what it shows. */
  get version(): number {
    return this.meshVersion + this.#woundCount;
  }

  /** Changes with its triangles, and not with the wounds that it lists. */
  get meshVersion(): number {
    return c.characterGetInfo(this).version;
  }

  /** Whether it has been cut, and so is drawn from a part of its own, which each cut replaces. */
  get isCarved(): boolean {
    const { asset, part } = c.characterGetInfo(this);
    return part.value !== c.characterAssetGetInfo(asset).part.value;
  }

  /** Copies of the vertex and index buffers that it is drawn from: one, unless the asset is in leader-pose mode. */
  layers(): PartData[] {
    const { asset, part } = c.characterGetInfo(this);
    return (this.isCarved ? [part] : c.characterAssetGetInfo(asset).layers).map(readPart);
  }

  /** Whether it has been cut or has lost a bone, so that a plain skinned mesh must be drawn from `shownPart()`. */
  get isMaimed(): boolean {
    return this.isCarved || this.#skeleton.bones.some((_, i) => c.characterIsGone(this, i));
  }

  /** A copy of what it shows, with no weight on a lost bone. Its listed wounds are carved, unless a shader draws them. */
  shownPart(carves = true): PartData {
    const copy = carves ? c.characterCopyPart(this) : c.characterCopyUncarvedPart(this);
    return withTemporary(new Part(copy), (part) => part.read());
  }

  /** What a render material is made of, as the number that a wound shader takes. */
  coveringOf(renderMaterial: number): number {
    return c.characterAssetGetCovering(c.characterGetInfo(this).asset, renderMaterial);
  }

  /** What it shows, with those of one material side by side. */
  ranges(): IndexRange[] {
    const { asset, part } = c.characterGetInfo(this);
    const room = c.characterAssetGetInfo(asset).maxRanges + (this.isCarved ? readPart(part).sections.length : 0);
    const words = new Uint32Array(RANGE_WORDS * room);
    return Array.from({ length: c.characterGetRanges(this, words) }, (_, i) => {
      const [layer, renderMaterial, firstIndex, indexCount] = words.subarray(RANGE_WORDS * i);
      return { layer: layer === NONE ? 0 : layer, renderMaterial, firstIndex, indexCount };
    });
  }

  setPose({ transform, matrices, morphWeights, seconds = 0 }: Pose): void {
    checkPose(this.#skeleton, matrices, morphWeights);
    const place = transform ?? c.characterGetInfo(this).transform;
    c.characterSetPose(this, place, matrices ?? null, morphWeights ?? null, seconds);
  }

  /** Goes to the bone's next damage level. Returns whether it changed. */
  degrade(bone: string): boolean {
    return this.#collect(c.characterDegrade(this, bone));
  }

  setLevel(bone: string, level: number): void {
    this.#collect(c.characterSetLevel(this, bone, level));
  }

  level(bone: string): number {
    return c.characterGetLevel(this, bone);
  }

  /** What is left of a bone's health, or 0 if it has no rule. */
  health(bone: string): number {
    return c.characterGetHealth(this, this.#indexOf(bone));
  }

  /** Whether a bone was severed, or hung on one that was. */
  isGone(bone: string): boolean {
    return c.characterIsGone(this, this.#indexOf(bone));
  }

  /** Whether it has enough of its legs and its trunk. The event "cannotStand" tells when that ends. */
  get canStand(): boolean {
    return c.characterCanStand(this);
  }

  /** Takes off the bone and all that hangs on it. Returns false if it was gone already. */
  sever(bone: string, kick?: types.KickInput): boolean {
    return this.#collect(c.characterSever(this, bone, kick ?? null));
  }

  /** Wounds the bone that is hit and wears it down, until it severs. Returns its name, or null for a miss. */
  hit(hit: types.HitInput): string | null {
    const before = this.wounds().join();
    const bone = this.#collect(c.characterHit(this, hit));
    this.#woundCount += Number(this.wounds().join() !== before);
    return this.#skeleton.bones[bone]?.name ?? null;
  }

  /** Cuts it in its last pose. Returns false if the blade missed. */
  slice(blade: types.BladeInput): boolean {
    return this.#collect(c.characterSlice(this, blade));
  }

  /** Returns false if the wound meets no skin. */
  wound(wound: types.WoundInput): boolean {
    const hasHit = c.characterWound(this, { ...wound, carves: wound?.carves ?? this.carvesWounds });
    this.#woundCount += Number(hasHit);
    return this.#collect(hasHit);
  }

  /** Ten vec4s for each wound that is not carved, for your shader. */
  wounds(): Float32Array {
    const shapes = new Float32Array(MAX_WOUNDS * WOUND_FLOATS);
    return shapes.slice(0, WOUND_FLOATS * c.characterGetWounds(this, null, shapes));
  }

  /** Fires the asset's notifies in a stretch of a clip, and returns how many. */
  play(playback: types.PlaybackInput): number {
    return this.#collect(c.characterPlay(this, playback));
  }

  /** What has happened since the last call. Limbs are plain data, with nothing to dispose of. */
  takeEvents(): CharacterEvent[] {
    return this.#collect(this.#events).splice(0);
  }

  /** Makes it whole again. */
  reset(seed: number | bigint = 0): void {
    c.characterReset(this, seed);
    this.#events = [];
  }

  /** Levels, health, cuts and wounds; not the pose. */
  save(): Uint8Array {
    return saveBytes(c.characterSnapshotSize(this), (...room) => c.characterSave(this, ...room));
  }

  restore(snapshot: Bytes): void {
    c.characterRestore(this, ...sized(snapshot));
  }

  /** Takes the damage of `source`, which may be of another asset, such as the same body in other clothes. */
  copyDamage(source: Character): void {
    c.characterCopyDamage(this, source);
  }

  #indexOf(name: string): number {
    const index = this.#skeleton.bones.findIndex((bone) => bone.name === name && !bone.isHelper);
    return index >= 0 ? index : refuse(`there is no bone "${name}"`);
  }

  /** Moves the core's events here and gives their limbs back to the pool. Passes `result` through. */
  #collect<T>(result: T): T {
    for (let event; (event = c.characterTakeEvents(this, 1));) {
      try {
        this.#events.push({ ...event, ...readEventLimb(event.limb) });
      } finally {
        c.limbRelease(event.limb);
      }
    }
    return result;
  }
}
