// A cube in each format that Assimp reads, and other small files.
import { CUBE } from "./support.js";

const vertexLines = (prefix) =>
  Array.from({ length: 8 }, (_, i) => `${prefix}${CUBE.positions.slice(3 * i, 3 * i + 3).join(" ")}\n`).join("");
export const OBJ = vertexLines("v ") + CUBE.quads.map((quad) => `f ${quad.map((i) => i + 1).join(" ")}\n`).join("");
const plyHeader = (format) =>
  `ply\nformat ${format} 1.0\nelement vertex 8\nproperty float x\nproperty float y\nproperty float z\nelement face 6\nproperty list uchar uchar vertex_indices\nend_header\n`;
export const PLY = plyHeader("ascii") + vertexLines("") + CUBE.quads.map((quad) => `4 ${quad.join(" ")}\n`).join("");
export const BINARY_PLY = Buffer.concat([
  Buffer.from(plyHeader("binary_little_endian")),
  Buffer.from(new Float32Array(CUBE.positions).buffer),
  Buffer.from(CUBE.quads.flatMap((quad) => [4, ...quad])),
]);
const corners = (t) => CUBE.indices.slice(3 * t, 3 * t + 3).map((i) => CUBE.positions.slice(3 * i, 3 * i + 3));
const triangles = Array.from({ length: 12 }, (_, t) => corners(t));
export const STL = `solid cube\n${triangles.map((t) => `facet normal 0 0 0\nouter loop\n${t.map((p) => `vertex ${p.join(" ")}\n`).join("")}endloop\nendfacet\n`).join("")}endsolid\n`;
export const BINARY_STL = Buffer.concat([
  Buffer.alloc(80, "solid "),
  Buffer.from([12, 0, 0, 0]),
  ...triangles.flatMap((t) => [Buffer.from(new Float32Array([0, 0, 0, ...t.flat()]).buffer), Buffer.alloc(2)]),
]);

// A cube in centimetres with Z up, 200 tall.
export const FBX = `; FBX 7.3.0 project file
FBXHeaderExtension: {\nFBXHeaderVersion: 1003\nFBXVersion: 7300\n}
GlobalSettings: {\nProperties70: {
P: "UpAxis", "int", "Integer", "",2\nP: "FrontAxis", "int", "Integer", "",1\nP: "FrontAxisSign", "int", "Integer", "",-1
P: "UnitScaleFactor", "double", "Number", "",1\n}\n}
Objects: {\nGeometry: 1, "Geometry::cube", "Mesh" {
Vertices: *24 {\na: ${CUBE.positions.map((value, i) => value * (i % 3 === 2 ? 200 : 100))}\n}
PolygonVertexIndex: *24 {\na: ${CUBE.quads.map(([a, b, c, d]) => [a, b, c, ~d])}\n}\n}
Model: 2, "Model::cube", "Mesh" {\nVersion: 232\n}\n}
Connections: {\nC: "OO",2,0\nC: "OO",1,2\n}\n`;

/** An FBX with `count` more models, from the id 10 on, and these pairs of child and parent. */
export function fbxWithModels(count, pairs) {
  const models = Array.from(
    { length: count },
    (_, i) => `Model: ${10 + i}, "Model::m${i}", "Null" {\nVersion: 232\n}\n`,
  );
  return FBX.replace("Model: 2,", `${models.join("")}$&`).replace(
    'C: "OO",2,0\n',
    `$&${pairs.map((pair) => `C: "OO",${pair}\n`).join("")}`,
  );
}

export const dataUri = (bytes) => `data:application/octet-stream;base64,${Buffer.from(bytes).toString("base64")}`;

/** A glTF with one triangle in Draco's sequential coding, whose header states this many points. */
export function dracoTriangle(points = 3) {
  const count = [];
  for (let rest = points; rest; rest >>>= 7) count.push((rest & 127) | (rest > 127 ? 128 : 0));
  const indices = points < 256 ? [0, 1, 2] : new Uint8Array(new Uint32Array([0, 1, 2]).buffer);
  const positions = new Uint8Array(new Float32Array([0, 0, 0, 2, 0, 0, 0, 1, 0]).buffer);
  const data = [
    ...Buffer.from("DRACO"),
    2,
    2,
    1,
    0,
    0,
    0,
    1,
    ...count,
    1,
    ...indices,
    1,
    1,
    0,
    9,
    3,
    0,
    0,
    0,
    ...positions,
  ];
  const extensions = { KHR_draco_mesh_compression: { bufferView: 0, attributes: { POSITION: 0 } } };
  return {
    asset: { version: "2.0" },
    buffers: [{ uri: dataUri(data) }],
    bufferViews: [{ buffer: 0, byteLength: data.length }],
    accessors: [{ componentType: 5126, type: "VEC3", count: 3 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, extensions }] }],
  };
}
