// Scenery made by code, and the user's own models.
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";

export interface Model {
  name: string;
  scene: THREE.Object3D;
  animations: THREE.AnimationClip[];
}

/** A file must hold all that it needs: one that names other files or hosts gets none of them. */
const ownData = new THREE.LoadingManager().setURLModifier((address) =>
  /^(blob|data):/.test(address) ? address : "data:,",
);
const draco = new DRACOLoader().setDecoderPath(import.meta.resolve("three/addons/libs/draco/gltf/"));

export async function readModel(file: File): Promise<Model> {
  const loader = new GLTFLoader(ownData).setMeshoptDecoder(MeshoptDecoder).setDRACOLoader(draco);
  const { scene, animations } = await loader.parseAsync(await file.arrayBuffer(), "").catch((error: Error) => {
    throw new Error(`not a GLB that holds all its own data (${error.message})`);
  });
  return { name: file.name, scene, animations };
}

export const isRigged = ({ scene }: Model): boolean => !!scene.getObjectByProperty("isSkinnedMesh", true);

/** A copy that stands on the origin, with a longest side of `size`. */
export function placed({ scene }: Model, size: number): THREE.Object3D {
  const copy = clone(scene);
  copy.updateMatrixWorld(true);
  copy.traverse((node) => Object.assign(node, { castShadow: true, receiveShadow: true, frustumCulled: false }));
  const bounds = new THREE.Box3().setFromObject(copy, true);
  if (bounds.isEmpty()) throw new Error("there is no mesh in it");
  const fitted = new THREE.Group().add(copy);
  const scale = size / Math.max(...bounds.getSize(new THREE.Vector3()));
  fitted.scale.setScalar(scale);
  bounds.getCenter(fitted.position).setY(bounds.min.y).multiplyScalar(-scale);
  return new THREE.Group().add(fitted);
}

export function walk(copy: THREE.Object3D, { animations }: Model): THREE.AnimationMixer {
  const mixer = new THREE.AnimationMixer(copy);
  const clip = animations.find(({ name }) => /^walk/i.test(name)) ?? animations[0];
  if (clip) mixer.clipAction(clip).play();
  return mixer;
}

export function solid(geometry: THREE.BufferGeometry, material: THREE.Material): THREE.Mesh {
  return Object.assign(new THREE.Mesh(geometry, material), { castShadow: true, receiveShadow: true });
}

function flat(geometry: THREE.BufferGeometry, color: THREE.ColorRepresentation, roughness: number): THREE.Mesh {
  const mesh = new THREE.Mesh(geometry.rotateX(-Math.PI / 2), new THREE.MeshStandardMaterial({ color, roughness }));
  return Object.assign(mesh, { receiveShadow: true });
}

export const ground = (color: number): THREE.Mesh => flat(new THREE.PlaneGeometry(160, 160), color, 1);

/** Untouched snow around a square of `size`, which it overlaps by a little. */
export function surroundings(size: number, height: number, color: number[]): THREE.Mesh {
  const ring = new THREE.RingGeometry((size - 0.1) / Math.SQRT2, 110, 4, 1, Math.PI / 4);
  return flat(ring, new THREE.Color().fromArray(color), 0.85).translateY(height - 0.001);
}

/** A square metre of brickwork. */
function bricks(): THREE.Texture {
  const [size, course, length] = [512, 64, 128];
  const paint = new OffscreenCanvas(size, size).getContext("2d") as OffscreenCanvasRenderingContext2D;
  paint.fillStyle = "#cfc3b0";
  paint.fillRect(0, 0, size, size);
  for (let row = 0; row < size / course; row++)
    for (let column = -1; column < size / length; column++) {
      const shade = (5 * row * row + 7 * (column & 3) + 3 * row * (column & 3)) % 11;
      paint.fillStyle = `hsl(${11 + shade} 48% ${37 + shade}%)`;
      paint.fillRect((column + (row % 2) / 2) * length + 3, row * course + 3, length - 6, course - 6);
    }
  const settings = { wrapS: THREE.RepeatWrapping, wrapT: THREE.RepeatWrapping, colorSpace: THREE.SRGBColorSpace };
  return Object.assign(new THREE.CanvasTexture(paint.canvas), settings, { anisotropy: 4 });
}

/** Three arches under battlements. */
export function gate(): THREE.Object3D {
  const outline = new THREE.Shape().moveTo(-3.3, 0);
  for (const middle of [-2.05, 0, 2.05])
    outline
      .lineTo(middle - 0.7, 0)
      .absarc(middle, 1.7, 0.7, Math.PI, 0, true)
      .lineTo(middle + 0.7, 0);
  outline.lineTo(3.3, 0);
  for (let i = 0; i < 11; i++) for (const x of [3.3 - 0.6 * i, 2.7 - 0.6 * i]) outline.lineTo(x, i % 2 ? 3.3 : 3.75);
  const geometry = new THREE.ExtrudeGeometry(outline, { depth: 0.5, bevelEnabled: false }).translate(0, 0, -0.25);
  const { normal, position, uv } = geometry.attributes;
  for (let i = 0; i < uv.count; i++)
    if (Math.abs(normal.getX(i)) > 0.7) uv.setXY(i, position.getZ(i), position.getY(i));
  return solid(geometry, new THREE.MeshStandardMaterial({ map: bricks(), roughness: 0.9 }));
}
