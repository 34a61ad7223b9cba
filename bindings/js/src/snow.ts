// Snow, sand and mud that keep tracks. Everything is in the world's space.
import type { Mesh } from "./mesh.js";
import { type Bytes, saveBytes, sized } from "./raw/calls.js";
import { itemsOf, viewArray } from "./raw/codecs.js";
import type * as types from "./raw/generated-types.js";
import * as c from "./raw/generated.js";
import { type Address, addressOf, Handle } from "./raw/handle.js";
import { requireLength } from "./raw/refinements.js";
import { refuse } from "./raw/runtime.js";

export const substancePreset = (name: "snow" | "sand" | "mud" | "none"): types.Substance => c.substancePreset(name);

type OnSurface<T> = Omit<T, "surface"> & { surface: Surface };

/** The most texels that one read may ask for: 2 GB of maps, half of all that WebAssembly can address. */
const MAX_READ_TEXELS = 2 ** 28;

const WHOLE_SURFACE: types.Rect = { x: 0, y: 0, width: 0, height: 0 };

/** Holds surfaces. A deformer that is pressed through it marks those that it meets. */
export class Snow extends Handle {
  /** @internal By their addresses. */
  readonly surfaces = new Map<number, Surface>();

  constructor() {
    super("Snow", c.snowCreate(), c.snowDestroy);
  }

  /** Fills the tracks on every surface by this much. */
  fall(metres: number): void {
    c.snowFall(this, metres);
  }

  /** The nearest snow that `point` lies over or under, if there is any within `reach` metres. */
  sample(point: types.Vec3, reach = 10): OnSurface<types.SnowSample> | null {
    return this.resolve(c.snowGetSample(this, point, reach));
  }

  /** The tracks, the snowfall and the place of each surface. */
  save(): Uint8Array {
    return saveBytes(c.snowSnapshotSize(this), (...room) => c.snowSave(this, ...room));
  }

  /** It must have like surfaces, with the same keys or in the same order. Lift your deformers first. */
  restore(snapshot: Bytes): void {
    c.snowRestore(this, ...sized(snapshot));
  }

  /** Disposes of its surfaces too. */
  override dispose(): void {
    for (const surface of this.surfaces.values()) surface.dispose();
    super.dispose();
  }

  /** @internal */
  resolve<T extends { surface: Address | null }>(found: T | null): OnSurface<T> | null {
    const surface = found?.surface && this.surfaces.get(found.surface.value);
    return surface ? { ...found, surface } : null;
  }
}

/** A terrain, or a layer of snow on meshes. It stays in its snow until either is disposed of. */
export class Surface extends Handle {
  readonly #leave: () => void;
  readonly #indexCount: number;

  constructor(snow: Snow, options: types.SurfaceOptions = {}) {
    const address = c.snowAddSurface(snow, options);
    super("Surface", address, c.surfaceDestroy, snow);
    snow.surfaces.set(address.value, this);
    this.#leave = () => snow.surfaces.delete(address.value);
    const counts = (options.meshes ?? []).map((mesh) => mesh.indices?.length ?? mesh.positions.length / 3);
    this.#indexCount = counts.reduce((sum, count) => sum + count, 0);
  }

  get info(): Omit<types.SurfaceInfo, "uvs"> {
    return c.surfaceGetInfo(this);
  }

  /** On meshes, two numbers for each index of each in turn: where it lies in the maps. Null if their own serve. */
  uvs(): Float32Array | null {
    const { uvs } = c.surfaceGetInfo(this);
    return uvs ? viewArray(Float32Array, uvs, 2 * this.#indexCount).slice() : null;
  }

  /** Its tracks go with it. Call it at most once a frame, before that frame's presses. */
  move(transform: types.TransformInput): void {
    c.surfaceMove(this, transform);
  }

  /** The texels that have changed since the last call. */
  takeChanges(): types.Rect[] {
    return c.surfaceTakeChanges(this);
  }

  /** Heights in metres, and four bytes for each texel in which 127 is 1: its normal and its compaction. */
  read(rect: types.Rect): { heights: Float32Array; normals: Int8Array } {
    const texels = rect.width * rect.height;
    if (!(rect.width >= 0 && rect.height >= 0 && texels <= MAX_READ_TEXELS))
      refuse(`a rectangle of ${rect.width} by ${rect.height} texels cannot be read`);
    const maps = { heights: new Float32Array(texels), normals: new Int8Array(4 * texels) };
    c.surfaceRead(this, rect, maps.heights, maps.normals, 0);
    return maps;
  }

  /** The tracks in the tiles of 64 texels that begin in a region, or on the whole surface. */
  save(region: types.Rect = WHOLE_SURFACE): Uint8Array {
    return saveBytes(c.surfaceSnapshotSize(this, region), (...room) => c.surfaceSave(this, region, ...room));
  }

  /** Erases the tracks in such a region, and frees its tiles. */
  clear(region: types.Rect = WHOLE_SURFACE): void {
    c.surfaceClear(this, region);
  }

  /** Replaces the tracks in the region that was saved, and leaves the rest. */
  restore(snapshot: Bytes): void {
    c.surfaceRestore(this, ...sized(snapshot));
  }

  /** The displaced surface, fine where there are tracks. Its transform leads to the surface's space. */
  mesh(options: types.SurfaceMeshOptions = {}): Mesh {
    return c.surfaceMesh(this, options);
  }

  override dispose(): void {
    if (!this.disposed) this.#leave();
    super.dispose();
  }
}

/** A shape, meshes or a depth image that presses into one snow. It remembers where it was. */
export class Deformer extends Handle {
  readonly #snow: Snow;
  readonly #positionCounts: number[];
  readonly #depthCount: number;

  constructor(snow: Snow, options: types.DeformerOptions) {
    const snowAddress = addressOf(snow, "Snow", "snow");
    super("Deformer", c.deformerCreate(options), liftAndDestroy.bind(null, snowAddress), snow);
    this.#snow = snow;
    this.#positionCounts = (options.meshes ?? []).map((mesh) => mesh.positions.length);
    this.#depthCount = options.depths?.length ?? 0;
  }

  /** Sweeps it from its last place to this one; the first press, or a jump, only puts it there. Null in the air. */
  press(transform: types.TransformInput, jump = false): OnSurface<types.SnowContact> | null {
    return this.#snow.resolve(c.snowPress(this.#snow, this, transform, jump));
  }

  /** What it would meet there. Leaves no mark. */
  probe(transform: types.TransformInput): OnSurface<types.SnowContact> | null {
    return this.#snow.resolve(c.snowProbe(this.#snow, this, transform));
  }

  /** Takes it out without a mark. */
  lift(): void {
    c.snowLift(this.#snow, this);
  }

  /** Gives each of its meshes new positions for the next press, such as skinned ones. */
  setPositions(positions: readonly ArrayLike<number>[]): void {
    const counts = this.#positionCounts;
    if (itemsOf(positions, "positions").length !== counts.length) refuse(`positions must hold ${counts.length} arrays`);
    counts.forEach((count, i) => requireLength(positions[i] ?? [], count, `positions[${i}]`));
    c.deformerSetPositions(this, positions);
  }

  /** Gives it a new depth image, of the same size. */
  setDepths(depths: ArrayLike<number>): void {
    requireLength(depths, this.#depthCount, "depths");
    c.deformerSetDepths(this, depths);
  }
}

function liftAndDestroy(snow: Address, deformer: Address): void {
  try {
    c.snowLift(snow, deformer);
  } finally {
    c.deformerDestroy(deformer);
  }
}
