// A skinned figure and its walk, made by code.
import * as THREE from "three";
import type { Model } from "./models.js";

type Point = THREE.Vector3Tuple;
type Look = keyof typeof COLORS;
/** A bone's name, parent and place, and the capsule on it: where that ends, its radius and its look. */
type Limb = [name: string, parent: string, from: Point, to: Point, radius: number, look: Look];

const COLORS = { skin: 0xe0ac84, coat: 0x2f6f9f, trousers: 0x3a3f4c, boots: 0x5a3a22 };
const STRIDE_SECONDS = 1.1;
const KEYS = 24;

function side(name: string, sign: number): Limb[] {
  const at = (x: number, y: number, z = 0): Point => [sign * x, y, z];
  return [
    [`upperArm${name}`, "chest", at(0.21, 1.42), at(0.29, 1.14), 0.062, "coat"],
    [`forearm${name}`, `upperArm${name}`, at(0.29, 1.14), at(0.33, 0.92), 0.05, "coat"],
    [`hand${name}`, `forearm${name}`, at(0.335, 0.87), at(0.34, 0.82), 0.048, "skin"],
    [`thigh${name}`, "hips", at(0.1, 0.9), at(0.11, 0.51), 0.088, "trousers"],
    [`shin${name}`, `thigh${name}`, at(0.11, 0.51), at(0.11, 0.13), 0.068, "trousers"],
    [`foot${name}`, `shin${name}`, at(0.11, 0.065, -0.02), at(0.11, 0.065, 0.13), 0.065, "boots"],
  ];
}

const LIMBS: Limb[] = [
  ["hips", "", [0, 0.99, 0], [0, 1.08, 0], 0.16, "coat"],
  ["chest", "hips", [0, 1.15, 0], [0, 1.35, 0], 0.18, "coat"],
  ["head", "chest", [0, 1.62, 0.01], [0, 1.68, 0.01], 0.12, "skin"],
  ...side("Left", 1),
  ...side("Right", -1),
];

function capsule([, , from, to, radius]: Limb, bone: number): THREE.BufferGeometry {
  const start = new THREE.Vector3(...from);
  const span = new THREE.Vector3(...to).sub(start);
  const geometry = new THREE.CapsuleGeometry(radius, span.length(), 4, 14, 3)
    .translate(0, span.length() / 2, 0)
    .applyQuaternion(new THREE.Quaternion().setFromUnitVectors(new THREE.Vector3(0, 1, 0), span.normalize()))
    .translate(...from);
  const first = (value: number): number[] =>
    Array.from({ length: 4 * geometry.attributes.position.count }, (_, i) => (i % 4 ? 0 : value));
  return geometry
    .setAttribute("skinIndex", new THREE.Uint16BufferAttribute(first(bone), 4))
    .setAttribute("skinWeight", new THREE.Float32BufferAttribute(first(1), 4));
}

function swing(bone: string, angleAt: (phase: number) => number, offset: number): THREE.KeyframeTrack {
  const shares = Array.from({ length: KEYS + 1 }, (_, key) => key / KEYS);
  const times = shares.map((share) => STRIDE_SECONDS * share);
  const angles = shares.map((share) => angleAt(2 * Math.PI * share + offset));
  return new THREE.NumberKeyframeTrack(`${bone}.rotation[x]`, times, angles);
}

function stride(): THREE.AnimationClip {
  const thigh = (phase: number): number => 0.38 * Math.sin(phase) - 0.35 * Math.max(0, -Math.cos(phase));
  const shin = (phase: number): number => 1.25 * Math.max(0, -Math.cos(phase));
  const tracks = ["Left", "Right"].flatMap((name, half) => [
    swing(`thigh${name}`, thigh, Math.PI * half),
    swing(`shin${name}`, shin, Math.PI * half),
    swing(`foot${name}`, (phase) => -0.8 * (thigh(phase) + shin(phase)), Math.PI * half),
    swing(`upperArm${name}`, (phase) => -0.45 * Math.sin(phase), Math.PI * half),
    swing(`forearm${name}`, (phase) => -0.4 - 0.25 * Math.sin(phase), Math.PI * half),
  ]);
  return new THREE.AnimationClip("Walk", STRIDE_SECONDS, tracks);
}

export function walker(): Model {
  const scene = new THREE.Group();
  const bones = LIMBS.map(([name, parent, from]) => {
    const bone = Object.assign(new THREE.Bone(), { name });
    bone.position.fromArray(from);
    (scene.getObjectByName(parent) ?? scene).attach(bone);
    return bone;
  });
  scene.updateMatrixWorld();
  const skeleton = new THREE.Skeleton(bones);
  const looks = new Map(
    Object.entries(COLORS).map(([look, color]) => [look, new THREE.MeshStandardMaterial({ color })]),
  );
  LIMBS.forEach((limb, bone) => {
    const mesh = new THREE.SkinnedMesh(capsule(limb, bone), looks.get(limb[5]));
    mesh.bind(skeleton, mesh.matrixWorld);
    scene.add(mesh);
  });
  return { name: "Walker", scene, animations: [stride()] };
}
