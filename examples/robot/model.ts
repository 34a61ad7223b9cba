// The source of robot.glb, which is laid out as an artist's export would be: one armature, and a named mesh for the leader,
// each level and each limb. Run `node build/examples/robot/model.js examples/robot/robot.glb` after `./dev test`.
import {
  type Accessor,
  Document,
  type GLTF,
  type Node,
  NodeIO,
  type TypedArray,
  type vec3,
} from "@gltf-transform/core";

/** A bone, the middle of its part and half that part's size, all in the model's space. */
interface Bone {
  name: string;
  parent?: string;
  joint: vec3;
  middle: vec3;
  half: vec3;
  swing?: number;
}

type Paint = "armour" | "scorched" | "frame" | "glow";
type Block = [paint: Paint, middle: vec3, half: vec3];

const BONES: Bone[] = [
  { name: "hips", joint: [0, 1, 0], middle: [0, 1.02, 0], half: [0.17, 0.08, 0.1] },
  { name: "chest", parent: "hips", joint: [0, 1.1, 0], middle: [0, 1.33, 0], half: [0.21, 0.23, 0.13] },
  { name: "head", parent: "chest", joint: [0, 1.56, 0], middle: [0, 1.69, 0], half: [0.11, 0.13, 0.11] },
  ...[1, -1].flatMap((x): Bone[] => {
    const side = x > 0 ? ".l" : ".r";
    const segment = (
      name: string,
      parent: string,
      out: number,
      top: number,
      long: number,
      wide: number,
      swing: number,
    ): Bone => ({
      name: name + side,
      parent,
      joint: [out * x, top, 0],
      middle: [out * x, top - long / 2, 0],
      half: [wide, long / 2, wide],
      swing: swing * x,
    });
    return [
      segment("upperarm", "chest", 0.28, 1.53, 0.32, 0.06, -0.5),
      segment("forearm", "upperarm" + side, 0.28, 1.21, 0.36, 0.055, -0.3),
      segment("thigh", "hips", 0.1, 0.94, 0.45, 0.08, 0.5),
      segment("shin", "thigh" + side, 0.1, 0.49, 0.49, 0.07, 0.2),
    ];
  }),
];

const document = new Document();
const buffer = document.createBuffer();
const scene = document.createScene();
const skin = document.createSkin("robot");
const nodes = new Map<string, Node>();
const paints = {
  armour: document.createMaterial("armour").setBaseColorFactor([0.75, 0.45, 0.05, 1]).setMetallicFactor(0),
  scorched: document.createMaterial("scorched").setBaseColorFactor([0.16, 0.08, 0.02, 1]).setMetallicFactor(0),
  frame: document.createMaterial("frame").setBaseColorFactor([0.2, 0.21, 0.24, 1]).setRoughnessFactor(0.5),
  glow: document.createMaterial("glow").setBaseColorFactor([0.1, 0.5, 0.9, 1]).setEmissiveFactor([0.1, 0.6, 1]),
};

const accessor = (type: GLTF.AccessorType, values: TypedArray): Accessor =>
  document.createAccessor().setType(type).setArray(values).setBuffer(buffer);
const each = (value: (axis: number) => number): vec3 => [value(0), value(1), value(2)];

function cornersOf([, middle, half]: Block): vec3[] {
  const order = [
    0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6,
  ];
  return order.map((corner) => each((k) => middle[k] + ((corner >> k) & 1 ? half[k] : -half[k])));
}

/** Without a bone, the mesh is static. */
function addMesh(name: string, blocks: Block[], bone?: Bone, cornerCount = Infinity): void {
  const mesh = document.createMesh(name);
  for (const paint of new Set(blocks.map(([colour]) => colour))) {
    const corners = blocks
      .filter(([colour]) => colour === paint)
      .flatMap(cornersOf)
      .slice(0, cornerCount);
    const primitive = document.createPrimitive().setMaterial(paints[paint]);
    primitive.setAttribute("POSITION", accessor("VEC3", new Float32Array(corners.flat())));
    if (bone) {
      primitive.setAttribute(
        "JOINTS_0",
        accessor("VEC4", new Uint8Array(corners.flatMap(() => [BONES.indexOf(bone), 0, 0, 0]))),
      );
      primitive.setAttribute(
        "WEIGHTS_0",
        accessor("VEC4", new Uint8Array(corners.flatMap(() => [255, 0, 0, 0]))).setNormalized(true),
      );
    }
    mesh.addPrimitive(primitive);
  }
  scene.addChild(
    document
      .createNode(name)
      .setMesh(mesh)
      .setSkin(bone ? skin : null),
  );
}

/** Plated; scorched, with half its plating gone; and stripped to its frame. */
function blocksOf({ middle, half }: Bone, level: number): Block[] {
  const block = (paint: Paint, rise: number, wide: number, high: number): Block => [
    paint,
    each((k) => middle[k] + (k === 1 ? rise * half[1] : 0)),
    each((k) => half[k] * (k === 1 ? high : wide)),
  ];
  const plating = [[block("armour", 0, 1, 0.88)], [block("scorched", 0.44, 1, 0.44)], []][level];
  return [block("frame", 0, 0.5, 1), block("glow", -0.4, 0.6, 0.08), ...plating];
}

const walk = document.createAnimation("walk");
const times = accessor("SCALAR", new Float32Array([0, 0.25, 0.5, 0.75, 1]));
for (const bone of BONES) {
  const origin = BONES.find(({ name }) => name === bone.parent)?.joint ?? [0, 0, 0];
  const node = document.createNode(bone.name).setTranslation(each((k) => bone.joint[k] - origin[k]));
  (nodes.get(bone.parent ?? "") ?? scene).addChild(node);
  nodes.set(bone.name, node);
  skin.addJoint(node);
  const turns = [0, 1, 0, -1, 0]
    .map((phase) => (phase * (bone.swing ?? 0)) / 2)
    .flatMap((half) => [Math.sin(half), 0, 0, Math.cos(half)]);
  const sampler = document
    .createAnimationSampler()
    .setInput(times)
    .setOutput(accessor("VEC4", new Float32Array(turns)));
  walk
    .addSampler(sampler)
    .addChannel(document.createAnimationChannel().setSampler(sampler).setTargetNode(node).setTargetPath("rotation"));
  for (const level of [0, 1, 2]) addMesh(`${bone.name}_${level}`, blocksOf(bone, level), bone);
}
const binds = BONES.flatMap(({ joint }) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, ...each((k) => -joint[k]), 1]);
skin.setInverseBindMatrices(accessor("MAT4", new Float32Array(binds)));
addMesh("leader", [["frame", BONES[0].middle, [0.005, 0.005, 0.005]]], BONES[0], 3);

for (const bone of BONES.filter(({ name }) => name.startsWith("forearm"))) {
  const wire = (x: number, long: number): Block => [
    "glow",
    [bone.joint[0] + x, bone.joint[1] + long, 0],
    [0.005, long, 0.005],
  ];
  for (const level of [0, 1, 2])
    addMesh(`${bone.name}_blade_${level}`, [...blocksOf(bone, level), ["glow", bone.joint, [0.03, 0.004, 0.03]]]);
  addMesh(`${bone.name}_blast`, [...blocksOf(bone, 1), wire(-0.015, 0.05), wire(0.015, 0.03)]);
}
await new NodeIO().write(process.argv[2], document);
