// Live instances of a breakable, which take damage, bear stress and come apart in islands.
import { type Cracks, CrackSets } from "./cracks.js";
import { type Breakable, copyBreakable } from "./fracture.js";
import { NONE } from "./mesh.js";
import { type Bytes, inRange, saveBytes, sized } from "./raw/calls.js";
import type * as types from "./raw/generated-types.js";
import * as c from "./raw/generated.js";
import { type Address, addressOf, Handle } from "./raw/handle.js";
import { refuse } from "./raw/runtime.js";

/** Names an island for as long as it has chunks, and never another one after it. */
export type IslandId = bigint;
/** Comes back in the events of what a call breaks. */
export type Tag = number | bigint;
export type StressOptions = Pick<types.BondGraphOptions, "gravity" | "safetyFactor" | "stress">;

/** A budget with which an update runs until the structure is at rest. */
export const UNLIMITED = 0xffffffff;

/** What any number of structures share: chunks, bonds, and the stress that they bear while intact. */
export class BondGraph extends Handle {
  /** @internal The breakable that it was made of, which it keeps alive. */
  readonly breakable: Address | null = null;

  /** From a breakable, or from your own chunks and bonds. */
  constructor(source: Breakable | types.BondGraphOptions, options: StressOptions = {}) {
    const isBaked = source instanceof Handle;
    const address = isBaked ? c.webBondGraph(source, options) : c.bondGraphCreate({ ...source, ...options });
    super("BondGraph", address, c.bondGraphDestroy, ...(isBaked ? [source] : []));
    if (isBaked) this.breakable = addressOf(source, "Breakable", "source");
  }

  get info(): types.BondGraphInfo {
    return c.bondGraphGetInfo(this);
  }
}

const destroyerWith =
  (cracks: CrackSets) =>
  (address: Address): void => {
    cracks.clear();
    c.structureDestroy(address);
  };

/** Damage it, update it, and read the events. All points are in the space of the intact model. */
export class Structure extends Handle {
  readonly #breakable: Address | null;
  readonly #cracks: CrackSets;

  /** With what `save` wrote in place of options, it goes on exactly as the saved one does. */
  constructor(graph: BondGraph, from: types.StructureOptions | Bytes = {}) {
    const isSaved = from instanceof ArrayBuffer || ArrayBuffer.isView(from);
    const address = isSaved ? c.structureLoad(graph, ...sized(from)) : c.structureCreate(graph, from);
    const cracks = new CrackSets();
    super("Structure", address, destroyerWith(cracks), graph);
    this.#cracks = cracks;
    this.#breakable = graph.breakable;
  }

  get info(): types.StructureInfo {
    return c.structureGetInfo(this);
  }

  /** Weakens or breaks bonds. What comes loose is reported by the next update. */
  damage(damage: types.DamageInput): void {
    c.structureDamage(this, damage);
  }

  /** Parts the islands and spends about `budget` microseconds' worth of work on stress. Returns what happened. */
  update(budget = 1000): types.StructureEvent[] {
    c.structureUpdate(this, budget);
    const events: types.StructureEvent[] = [];
    for (let event; (event = c.structureGetEvent(this, events.length));) events.push(event);
    return events;
  }

  islands(): IslandId[] {
    const ids: IslandId[] = [];
    for (let id = 0n; (id = c.structureNextIsland(this, id));) ids.push(id);
    return ids;
  }

  island(id: IslandId): types.Island {
    return inRange(c.structureGetIsland(this, id), "island", id);
  }

  /** Null if the chunk was removed or split. */
  islandOf(chunk: number): IslandId | null {
    return c.structureIslandOf(this, chunk) || null;
  }

  chunksOf(id: IslandId): number[] {
    const chunks: number[] = [];
    for (let next = this.island(id).firstChunk; next !== NONE; next = c.structureNextChunk(this, next))
      chunks.push(next);
    return chunks;
  }

  /** A bond's health and stress. */
  bond(index: number): types.BondState {
    return inRange(c.structureGetBond(this, index), "bond", index);
  }

  /** The cracks that show, on split chunks too. They change only when `info.wearVersion` does. */
  cracks(): Cracks {
    return this.#cracks.read(
      this,
      this.#breakable ?? refuse("only a structure whose graph was made from a Breakable has cracks"),
    );
  }

  /** Holds a chunk where it is; or releases it, and its baked anchors too. */
  setAnchored(chunk: number, anchored: boolean, tag: Tag = 0): void {
    c.structureSetAnchored(this, chunk, anchored, tag);
  }

  setUnbreakable(chunk: number, unbreakable: boolean): void {
    c.structureSetUnbreakable(this, chunk, unbreakable);
  }

  /** Rests `force` newtons on a chunk at `point`, in place of its last load. */
  setLoad(chunk: number, force: types.Vec3, point: types.Vec3, tag: Tag = 0): void {
    c.structureSetLoad(this, chunk, force, point, tag);
  }

  setGravity(gravity: types.Vec3): void {
    c.structureSetGravity(this, gravity);
  }

  /** Tells how an island's centre moves. What comes off it inherits that motion. */
  setVelocity(id: IslandId, velocity: types.Vec3, angularVelocity: types.Vec3): void {
    c.structureSetVelocity(this, id, velocity, angularVelocity);
  }

  /** Takes an island's chunks out for good, without events. */
  removeIsland(id: IslandId): void {
    c.structureRemoveIsland(this, id);
  }

  /** Splits a chunk into its baked children, or else around a point. Returns whether it did. */
  fracture(impact: types.ImpactOptions): boolean {
    return c.structureFracture(this, this.#baked(), impact);
  }

  /** Cuts one island or, while none has moved, all. Returns false if the blade missed. */
  slice(blade: types.BladeInput, island: IslandId = 0n, tag: Tag = 0): boolean {
    return c.structureSlice(this, this.#baked(), island, blade, tag);
  }

  /** What a `chunkSplit` event made. `pieces` is a copy for you to dispose of, or null once they are freed. */
  split(index: number): Omit<types.Split, "pieces"> & { pieces: Breakable | null } {
    const split = inRange(c.structureGetSplit(this, index), "split", index);
    return { ...split, pieces: copyBreakable(split.pieces) };
  }

  /** Gives a split its pieces, which snapshots from before Sunder 0.2 lack. */
  restorePieces(split: number, pieces: Breakable): void {
    c.structureRestorePieces(this, split, pieces);
    this.hold(pieces);
  }

  /** Frees the working memory that it keeps for its next change. */
  trim(): void {
    c.structureTrim(this);
  }

  save(): Uint8Array {
    return saveBytes(c.structureSnapshotSize(this), (...room) => c.structureSave(this, ...room));
  }

  #baked(): Address {
    return this.#breakable ?? refuse("only a structure whose graph was made from a Breakable can be cut");
  }
}
