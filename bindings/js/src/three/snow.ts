// Snow as three.js meshes, and three.js objects that leave tracks in it.
import * as THREE from "three";
import type { MeshInput } from "../mesh.js";
import type { DeformerOptions, Rect, SurfaceOptions } from "../raw/generated-types.js";
import { refuse } from "../raw/runtime.js";
import { Deformer, type Snow, Surface } from "../snow.js";
import {
  drawsOf,
  inverseWorldTransformOf,
  isSkinned,
  meshesBelow,
  MaterialTable,
  worldTransformOf,
  posedPositions,
  toMeshes,
  verticesOf,
} from "./geometry.js";

/** The colour of what is packed hard, as a factor on that of the loose. */
const PACKED_TINT = [0.62, 0.7, 0.84];

/** A matrix that changes by less than this has only been rounded differently. */
const STILL = 1e-5;

/** What is common to the two kinds of surface. It stands where its surface does. */
export abstract class SnowMesh extends THREE.Mesh<THREE.BufferGeometry, THREE.Material> {
  readonly surface: Surface;

  protected constructor(snow: Snow, options: SurfaceOptions) {
    super();
    this.surface = new Surface(snow, options);
    const color = new THREE.Color().fromArray(this.surface.info.substance.color);
    this.material = new THREE.MeshStandardMaterial({ color, roughness: 0.85, vertexColors: true });
    this.receiveShadow = true;
  }

  /** Call it each frame, after the presses. It costs next to nothing when no track has changed. */
  update(): void {
    const { position, rotation } = this.surface.info.transform;
    this.position.copy(position);
    this.quaternion.copy(rotation);
    const changes = this.surface.takeChanges();
    if (changes.length) this.redraw(changes);
  }

  dispose(): void {
    this.removeFromParent().geometry.dispose();
    this.surface.dispose();
  }

  protected abstract redraw(changes: Rect[]): void;
}

function tint(colors: THREE.TypedArray, vertex: number, compaction: number): void {
  for (let k = 0; k < 3; k++) colors[3 * vertex + k] = 1 + (PACKED_TINT[k] - 1) * compaction;
}

/** A terrain with a vertex for each texel. Only those that change are read and uploaded. */
export class SnowTerrain extends SnowMesh {
  private readonly bounds: Rect;

  constructor(snow: Snow, options: Omit<SurfaceOptions, "meshes"> & { sizeX: number; sizeZ: number }) {
    if (!(options.sizeX > 0 && options.sizeZ > 0)) refuse("a terrain that is drawn whole needs a sizeX and a sizeZ");
    super(snow, options);
    const { bounds, corner, texel, depth } = this.surface.info;
    const [columns, rows] = [bounds.width - 1, bounds.height - 1];
    this.bounds = bounds;
    this.geometry = new THREE.PlaneGeometry(columns * texel, rows * texel, columns, rows)
      .rotateX(-Math.PI / 2)
      .translate(
        corner.x + (bounds.x + bounds.width / 2) * texel,
        0,
        corner.z + (bounds.y + bounds.height / 2) * texel,
      );
    this.geometry.setAttribute("color", this.geometry.attributes.position.clone());
    this.redraw([bounds]);
    this.update();
    this.geometry.computeBoundingSphere();
    if (this.geometry.boundingSphere) this.geometry.boundingSphere.radius += depth;
  }

  protected redraw(changes: Rect[]): void {
    const attributes = ["position", "normal", "color"].map(
      (name) => this.geometry.attributes[name] as THREE.BufferAttribute,
    );
    const [positions, normals, colors] = attributes.map((attribute) => attribute.array);
    const vertexAt = (x: number, y: number): number => (y - this.bounds.y) * this.bounds.width + x - this.bounds.x;
    for (const rect of changes) {
      const maps = this.surface.read(rect);
      maps.heights.forEach((height, i) => {
        const vertex = vertexAt(rect.x + (i % rect.width), rect.y + Math.floor(i / rect.width));
        positions[3 * vertex + 1] = height;
        for (let k = 0; k < 3; k++) normals[3 * vertex + k] = maps.normals[4 * i + k] / 127;
        tint(colors, vertex, maps.normals[4 * i + 3] / 127);
      });
      const [first, end] = [vertexAt(rect.x, rect.y), vertexAt(rect.x + rect.width, rect.y + rect.height - 1)];
      for (const attribute of attributes) attribute.addUpdateRange(3 * first, 3 * (end - first));
    }
    for (const attribute of attributes) attribute.needsUpdate = true;
  }
}

/** A layer of snow on all that an object shows, where it now stands. It is meshed anew when a track changes. */
export class SnowCover extends SnowMesh {
  constructor(snow: Snow, object: THREE.Object3D, options: Omit<SurfaceOptions, "meshes" | "transform"> = {}) {
    super(snow, { ...options, meshes: toMeshes(object) });
    this.surface.takeChanges();
    this.redraw();
  }

  protected redraw(): void {
    const mesh = this.surface.mesh();
    const colors = new Float32Array(mesh.positions.length);
    for (let vertex = 0; 3 * vertex < colors.length; vertex++) tint(colors, vertex, mesh.colors[0][4 * vertex]);
    this.geometry.dispose();
    this.geometry = verticesOf([mesh])
      .setAttribute("color", new THREE.BufferAttribute(colors, 3))
      .setIndex(new THREE.BufferAttribute(mesh.indices, 1))
      .applyMatrix4(new THREE.Matrix4().fromArray(mesh.transform));
  }
}

function heightOf(meshes: Float32Array[]): number {
  const bounds = new THREE.Box3();
  for (const positions of meshes) bounds.union(new THREE.Box3().setFromArray(positions));
  return bounds.getSize(new THREE.Vector3()).y;
}

/** Presses an object into snow wherever it goes. A skinned one presses in its pose, and so leaves footprints. */
export class Tracker {
  readonly deformer: Deformer;
  private readonly meshes: THREE.Mesh[];
  /** Each mesh's matrix within the object, as the deformer last had it. */
  private places: number[][] = [];

  constructor(
    snow: Snow,
    private readonly object: THREE.Object3D,
    options: Pick<DeformerOptions, "strength" | "softness" | "traceLength" | "teleportDistance" | "figureHeight"> = {},
  ) {
    this.meshes = meshesBelow(object);
    const positions = this.pose();
    const meshes = this.meshes.map((mesh, i): MeshInput => {
      const indices = drawsOf(mesh, new MaterialTable()).flatMap((draw) => Array.from(draw.indices ?? []));
      return { positions: positions[i], indices };
    });
    this.deformer = new Deformer(snow, {
      figureHeight: this.meshes.some(isSkinned) ? heightOf(positions) : 0,
      ...options,
      meshes,
    });
  }

  /** Call it each frame, after the object has moved. Returns where it bears on the snow, if it does. */
  update(): ReturnType<Deformer["press"]> {
    const moves = (mesh: THREE.Mesh): boolean => isSkinned(mesh) || !!mesh.morphTargetInfluences;
    const places = this.placesInObject();
    const hasShifted = places.some((place, i) => place.some((value, k) => Math.abs(value - this.places[i][k]) > STILL));
    if (hasShifted || this.meshes.some(moves)) this.deformer.setPositions(this.pose());
    return this.deformer.press(worldTransformOf(this.object));
  }

  dispose(): void {
    this.deformer.dispose();
  }

  private placesInObject(): number[][] {
    const intoObject = inverseWorldTransformOf(this.object);
    this.object.updateMatrixWorld(true);
    return this.meshes.map((mesh) => intoObject.clone().multiply(mesh.matrixWorld).elements);
  }

  private pose(): Float32Array[] {
    this.places = this.placesInObject();
    return this.meshes.map((mesh, i) => posedPositions(mesh, new THREE.Matrix4().fromArray(this.places[i])));
  }
}
