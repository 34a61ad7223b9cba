// Small skinned models for tests.
import { addAccessor, CUBE } from "./support.js";

/**
 * A glTF with a chain of bones 1 m apart up the Y axis, whose joints are listed last first.
 * A mesh is a cube or `positions` and `indices`, all on the bone `on`, or with `rigid` hung on it.
 */
export function chain(bones, meshes) {
  const gltf = { asset: { version: "2.0" }, buffers: [], bufferViews: [], accessors: [], meshes: [], materials: [] };
  gltf.nodes = bones.map((name, i) => ({
    name,
    translation: [0, i && 1, 0],
    children: i + 1 < bones.length ? [i + 1] : undefined,
  }));
  gltf.scenes = [{ nodes: [0] }];
  const joints = bones.map((_, i) => bones.length - 1 - i);
  const binds = new Float32Array(joints.flatMap((i) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -i, 0, 1]));
  gltf.skins = [{ joints, inverseBindMatrices: addAccessor(gltf, binds, "MAT4") }];
  for (const {
    name,
    on,
    rigid,
    material = "skin",
    colors,
    positions = CUBE.positions,
    indices = CUBE.indices,
  } of meshes) {
    const each = (values) =>
      Array(positions.length / 3)
        .fill(values)
        .flat();
    const attributes = { POSITION: addAccessor(gltf, new Float32Array(positions), "VEC3") };
    if (colors) attributes.COLOR_0 = addAccessor(gltf, new Float32Array(colors), "VEC3");
    if (!rigid) {
      attributes.JOINTS_0 = addAccessor(gltf, new Uint8Array(each([joints.indexOf(on), 0, 0, 0])), "VEC4");
      attributes.WEIGHTS_0 = addAccessor(gltf, new Float32Array(each([1, 0, 0, 0])), "VEC4");
    }
    const primitive = {
      attributes,
      indices: addAccessor(gltf, new Uint16Array(indices), "SCALAR"),
      material: gltf.materials.push({ name: material }) - 1,
    };
    const node =
      gltf.nodes.push({ name, mesh: gltf.meshes.push({ primitives: [primitive] }) - 1, ...(rigid ?? { skin: 0 }) }) - 1;
    (rigid ? (gltf.nodes[on].children ??= []) : gltf.scenes[0].nodes).push(node);
  }
  const input = addAccessor(gltf, new Float32Array([0, 1]), "SCALAR");
  const output = addAccessor(gltf, new Float32Array([0, 0, 0, 1, 0, 0, Math.SQRT1_2, Math.SQRT1_2]), "VEC4");
  gltf.animations = [
    { name: "bend", samplers: [{ input, output }], channels: [{ sampler: 0, target: { node: 1, path: "rotation" } }] },
  ];
  return gltf;
}

/** A text FBX in metres: one triangle on a bone at (0, 1, 0), which slides 2 m along X in a second. */
export const SLIDING_FBX = `; FBX 7.4.0 project file
FBXHeaderExtension:  {
  FBXVersion: 7400
}
GlobalSettings:  {
  Properties70:  {
    P: "UnitScaleFactor", "double", "Number", "",100
  }
}
Objects:  {
  Geometry: 1, "Geometry::", "Mesh" {
    Vertices: *9 { a: 0,1,0,1,1,0,0,2,0 }
    PolygonVertexIndex: *3 { a: 0,1,-3 }
  }
  Model: 2, "Model::flag", "Mesh" { Version: 232 }
  Model: 3, "Model::pole", "LimbNode" {
    Properties70:  {
      P: "Lcl Translation", "Lcl Translation", "", "A",0,1,0
    }
  }
  Deformer: 4, "Deformer::", "Skin" { Version: 101 }
  Deformer: 5, "SubDeformer::", "Cluster" {
    Indexes: *3 { a: 0,1,2 }
    Weights: *3 { a: 1,1,1 }
    Transform: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,-1,0,1 }
    TransformLink: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,1,0,1 }
  }
  AnimationStack: 6, "AnimStack::slide", "" { Version: 1 }
  AnimationLayer: 7, "AnimLayer::", "" { Version: 1 }
  AnimationCurveNode: 8, "AnimCurveNode::T", "" {
    Properties70:  {
      P: "d|Y", "Number", "", "A",1
    }
  }
${[
  [9, "0,2"],
  [10, "1,1"],
]
  .map(
    ([id, values]) => `  AnimationCurve: ${id}, "AnimCurve::", "" {
    KeyTime: *2 { a: 0,46186158000 }
    KeyValueFloat: *2 { a: ${values} }
  }`,
  )
  .join("\n")}
}
Connections:  {
${["2,0", "3,0", "1,2", "4,1", "5,4", "3,5", "7,6", "8,7"].map((pair) => `  C: "OO",${pair}`).join("\n")}
  C: "OP",8,3, "Lcl Translation"
  C: "OP",9,8, "d|X"
  C: "OP",10,8, "d|Y"
}
`;
