// A dressed figure of 1.8 m that faces +Z, with the clip "walk". Its body is a smooth union of tapered capsules.
import type { Document, Node } from "@gltf-transform/core";
import { Box3, type BufferGeometry, Float32BufferAttribute, Matrix4, Uint8BufferAttribute, Vector3 } from "three";
import { Builder } from "./builder.js";
import { type Field, meshField, offsetPart } from "./surface_nets.js";

/** Both ends, each with its radius. */
type Capsule = [number, number, number, number, number, number, number, number];

interface Bone {
  name: string;
  parent?: string;
  joint: number[];
  capsules: Capsule[];
  /** In the walk: the mean angle about X, its amplitude, and its phase in strides. */
  swing?: number[];
}

const CELL = 0.0125;
const BLEND = 0.025;
const STRIDE_SECONDS = 1.1;

const mirror = (capsule: Capsule): Capsule => capsule.map((value, i) => (i % 4 ? value : -value)) as Capsule;
const pair = (capsule: Capsule): Capsule[] => [capsule, mirror(capsule)];

// prettier-ignore
const TRUNK: Bone[] = [
  { name: "hips", joint: [0, 0.98, 0], capsules: pair([0.055, 0.95, -0.012, 0.102, 0.045, 1.04, 0, 0.09]) },
  { name: "spine", parent: "hips", joint: [0, 1.09, 0], capsules: pair([0.045, 1.12, 0.005, 0.088, 0.055, 1.2, 0.005, 0.094]) },
  { name: "chest", parent: "spine", joint: [0, 1.25, 0],
    capsules: [...pair([0.055, 1.29, 0.005, 0.1, 0.07, 1.38, 0.002, 0.1]), ...pair([0.03, 1.47, -0.025, 0.045, 0.15, 1.435, -0.015, 0.045])] },
  { name: "neck", parent: "chest", joint: [0, 1.5, -0.015], capsules: [[0, 1.5, -0.015, 0.052, 0, 1.58, -0.005, 0.048]] },
  { name: "head", parent: "neck", joint: [0, 1.58, 0],
    capsules: [[0, 1.715, -0.015, 0.078, 0, 1.715, 0.015, 0.074], [0, 1.67, 0.02, 0.064, 0, 1.61, 0.055, 0.03],
      [0, 1.69, 0.08, 0.005, 0, 1.66, 0.094, 0.008], ...pair([0.074, 1.69, -0.005, 0.009, 0.07, 1.665, 0, 0.006])] },
];

// prettier-ignore
const LEFT: Bone[] = [
  { name: "upperarm", parent: "chest", joint: [0.19, 1.425, -0.015], swing: [0, 0.35, 0.5], capsules: [[0.2, 1.415, -0.015, 0.056, 0.36, 1.21, -0.02, 0.039]] },
  { name: "forearm", parent: "upperarm.l", joint: [0.37, 1.195, -0.02], swing: [-0.25, 0.15, 0.5], capsules: [[0.395, 1.165, -0.014, 0.042, 0.52, 1, 0.015, 0.025]] },
  { name: "hand", parent: "forearm.l", joint: [0.53, 0.987, 0.017],
    capsules: [[0.55, 0.96, 0.005, 0.019, 0.62, 0.86, 0.01, 0.012], [0.55, 0.96, 0.03, 0.019, 0.62, 0.86, 0.04, 0.012], [0.545, 0.96, 0.04, 0.015, 0.56, 0.91, 0.08, 0.011]] },
  { name: "thigh", parent: "hips", joint: [0.09, 0.92, 0], swing: [-0.1, 0.42, 0], capsules: [[0.1, 0.86, 0.003, 0.082, 0.115, 0.53, 0.01, 0.052]] },
  { name: "shin", parent: "thigh.l", joint: [0.115, 0.51, 0.01], swing: [0.5, 0.5, 0.8],
    capsules: [[0.115, 0.49, 0.008, 0.048, 0.12, 0.38, -0.012, 0.056], [0.12, 0.36, -0.012, 0.052, 0.125, 0.11, -0.02, 0.031]] },
  { name: "foot", parent: "shin.l", joint: [0.125, 0.085, -0.02], swing: [-0.15, 0.15, 0.3],
    capsules: [[0.125, 0.048, -0.03, 0.04, 0.13, 0.036, 0.13, 0.028], [0.13, 0.04, 0.02, 0.03, 0.155, 0.032, 0.11, 0.024]] },
];

const BONES: Bone[] = [
  ...TRUNK,
  ...LEFT.map((bone) => ({ ...bone, name: `${bone.name}.l` })),
  ...LEFT.map(({ name, parent, joint, capsules, swing }) => ({
    name: `${name}.r`,
    parent: parent?.replace(".l", ".r"),
    joint: [-joint[0], joint[1], joint[2]],
    capsules: capsules.map(mirror),
    swing: swing && [swing[0], swing[1], swing[2] + 0.5],
  })),
];
const CAPSULES = BONES.flatMap((bone) => bone.capsules);

function distanceTo(c: Capsule, point: Vector3): number {
  const x = point.x - c[0];
  const y = point.y - c[1];
  const z = point.z - c[2];
  const dx = c[4] - c[0];
  const dy = c[5] - c[1];
  const dz = c[6] - c[2];
  const t = Math.min(Math.max((x * dx + y * dy + z * dz) / (dx * dx + dy * dy + dz * dz), 0), 1);
  return Math.sqrt((x - t * dx) ** 2 + (y - t * dy) ** 2 + (z - t * dz) ** 2) - (c[3] + t * (c[7] - c[3]));
}

function bodyField(point: Vector3): number {
  let distance = 1;
  for (const capsule of CAPSULES) {
    const next = distanceTo(capsule, point);
    distance = Math.min(distance, next) - Math.max(BLEND - Math.abs(distance - next), 0) ** 2 / (4 * BLEND);
  }
  return distance;
}

/** Each vertex follows the bones whose capsules are nearest. */
function addWeights(geometry: BufferGeometry): BufferGeometry {
  const { position } = geometry.attributes;
  const influences = Array.from({ length: position.count }, (_, i) => {
    const point = new Vector3().fromBufferAttribute(position, i);
    const gaps = BONES.map(({ capsules }) => Math.min(...capsules.map((capsule) => distanceTo(capsule, point))));
    const nearest = gaps
      .map((gap, bone) => ({ bone, weight: Math.max(1 - (gap - Math.min(...gaps)) / BLEND, 0) ** 2 }))
      .sort((a, b) => b.weight - a.weight)
      .slice(0, 4);
    const total = nearest.reduce((sum, { weight }) => sum + weight, 0);
    return nearest.map(({ bone, weight }) => ({
      bone: weight > 1e-6 ? bone : 0,
      weight: weight > 1e-6 ? weight / total : 0,
    }));
  }).flat();
  const bones = influences.map(({ bone }) => bone);
  const weights = influences.map(({ weight }) => weight);
  geometry.setAttribute("skinIndex", new Uint8BufferAttribute(bones, 4));
  return geometry.setAttribute("skinWeight", new Float32BufferAttribute(weights, 4));
}

function addWalk(model: Builder, nodes: Node[]): void {
  const phases = Array.from({ length: 17 }, (_, i) => i / 16);
  const times = model.accessor("SCALAR", new Float32Array(phases.map((phase) => STRIDE_SECONDS * phase)));
  const walk = model.document.createAnimation("walk");
  BONES.forEach(({ swing }, i) => {
    if (!swing) return;
    const angles = phases.map((phase) => swing[0] + swing[1] * Math.cos(2 * Math.PI * (phase + swing[2])));
    const rotations = new Float32Array(angles.flatMap((angle) => [Math.sin(angle / 2), 0, 0, Math.cos(angle / 2)]));
    const sampler = model.document
      .createAnimationSampler()
      .setInput(times)
      .setOutput(model.accessor("VEC4", rotations));
    const channel = model.document.createAnimationChannel().setSampler(sampler).setTargetNode(nodes[i]);
    walk.addSampler(sampler).addChannel(channel.setTargetPath("rotation"));
  });
}

function addSkeleton(model: Builder): Node[] {
  const nodes = BONES.map(({ name }) => model.document.createNode(name));
  BONES.forEach(({ parent, joint }, i) => {
    const above = BONES.findIndex(({ name }) => name === parent);
    nodes[i].setTranslation(new Vector3(...joint).sub(new Vector3(...(BONES[above]?.joint ?? []))).toArray());
    (nodes[above] ?? model.scene).addChild(nodes[i]);
  });
  return nodes;
}

export function createFigure(): Document {
  const model = new Builder();
  const nodes = addSkeleton(model);
  const binds = BONES.flatMap(({ joint }) => new Matrix4().makeTranslation(new Vector3(...joint).negate()).elements);
  const skin = model.document.createSkin().setInverseBindMatrices(model.accessor("MAT4", new Float32Array(binds)));
  for (const node of nodes) skin.addJoint(node);
  addWalk(model, nodes);

  const body = meshField(bodyField, new Box3(new Vector3(-0.68, -0.03, -0.16), new Vector3(0.68, 1.85, 0.2)), CELL);
  const downArm = ({ x, y }: Vector3): number => 0.62 * (Math.abs(x) - 0.19) + 0.78 * (1.425 - y);
  const isArm = ({ x }: Vector3): boolean => Math.abs(x) > 0.2;
  const shirt: Field = (p) => Math.max(isArm(p) ? downArm(p) - 0.15 : 0.99 - p.y, p.y - 1.515 + 0.3 * p.z);
  const trousers: Field = (p) => (Math.abs(p.x) > 0.3 ? 1 : Math.max(0.16 - p.y, p.y - 1.04));
  const pauldron: Field = (p) => p.distanceTo(new Vector3(-0.22, 1.46, -0.015)) - 0.115;
  const steel = model.material("steel", [0.75, 0.77, 0.8], 0.35).setMetallicFactor(1);
  for (const [name, geometry, material] of [
    ["body", body, model.material("skin", [0.82, 0.62, 0.5], 0.6)],
    ["hair", offsetPart(body, (p) => 1.705 + 0.65 * p.z - p.y, 0.012), model.material("hair", [0.22, 0.14, 0.08])],
    ["shirt", offsetPart(body, shirt, 0.013), model.material("shirt", [0.8, 0.78, 0.68])],
    ["trousers", offsetPart(body, trousers, 0.007), model.material("trousers", [0.23, 0.31, 0.43])],
    ["boots", offsetPart(body, (p) => p.y - 0.22, 0.012), model.material("boots", [0.27, 0.18, 0.11], 0.6)],
    ["pauldron", offsetPart(body, pauldron, 0.026), steel],
  ] as const)
    model.add(name, addWeights(geometry), material.setDoubleSided(name !== "body")).setSkin(skin);
  return model.document;
}
