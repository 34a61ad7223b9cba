// docs/limits.md: files that are too large or state false sizes, and which files a model may refer to.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, truncateSync } from "node:fs";
import test from "node:test";
import { chain } from "./skinned_models.js";
import { BINARY_PLY, BINARY_STL, dataUri, dracoTriangle, FBX, fbxWithModels, OBJ, PLY } from "./samples.js";
import {
  addAccessor,
  CUBE,
  cubes,
  RED_PIXEL,
  refused,
  refusedAfter,
  report,
  runAfter,
  temporary,
  write,
} from "./support.js";

// Limits on memory and processor time, which a busy machine does not affect. A sanitizer needs more of both.
const ULIMITS = process.env.SUNDER_SANITIZED ? "" : "ulimit -v 1000000 -t 5";

const refusedAtOnce = (name, contents, pattern, verb = "convert") =>
  refusedAfter(
    ULIMITS,
    1,
    new RegExp(`${name}: .*${pattern}`),
    verb,
    write(name, contents),
    "-o",
    temporary("out.glb"),
  );

function changed(change, gltf = cubes({})) {
  change(gltf);
  return gltf;
}

const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const unbacked = (gltf, count, type = "VEC3") => gltf.accessors.push({ componentType: 5126, type, count }) - 1;
const firstPrimitive = (gltf) => gltf.meshes[0].primitives[0];
const instanced = (gltf, count) => {
  gltf.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION: unbacked(gltf, count) } } };
};

test("a glTF with false or huge counts is refused at once", () => {
  const packed = { buffer: 0, byteLength: 96, byteStride: 12, count: 3e8, mode: "ATTRIBUTES" };
  const sparse = { count: 4e9, indices: { bufferView: 1, componentType: 5121 }, values: { bufferView: 0 } };
  for (const [pattern, change] of [
    ["past the end", (gltf) => (gltf.accessors[0].count = 1e8)],
    ["over the limit", (gltf) => (gltf.accessors[0].count = 2 ** 32)],
    ["over the limit", (gltf) => unbacked(gltf, 1e8)],
    ["cut off", (gltf) => (gltf.buffers[0].byteLength = 4e9)],
    ["sparse count", (gltf) => (gltf.accessors[0].sparse = sparse)],
    ["meshopt.*count", (gltf) => (gltf.bufferViews[0].extensions = { EXT_meshopt_compression: packed })],
    ["more than 1000000 meshes", (gltf) => instanced(gltf, 1.5e7)],
    [
      "more than 1000000 meshes",
      (gltf) => {
        gltf.meshes[0].primitives = many(2000, () => ({}));
        Object.assign(gltf, { nodes: many(2000, () => ({ mesh: 0 })), scenes: [] });
      },
    ],
    [
      "more than 50000000 triangles",
      (gltf) => {
        firstPrimitive(gltf).indices = addAccessor(gltf, new Uint8Array(30000), "SCALAR");
        instanced(gltf, 10000);
      },
    ],
    [
      "limit for a model of its size",
      (gltf) => {
        gltf.skins = [{ joints: [0], inverseBindMatrices: unbacked(gltf, 1.5e7, "MAT4") }];
        gltf.nodes[0].skin = 0;
        const { attributes } = firstPrimitive(gltf);
        attributes.JOINTS_0 = attributes.WEIGHTS_0 = unbacked(gltf, 8, "VEC4");
      },
    ],
    ["nest more than 4096", (gltf) => (gltf.nodes = many(5000, (i) => (i ? { children: [i - 1] } : {})))],
    ["two parents", (gltf) => (gltf.nodes = many(60, (i) => (i ? { children: [i - 1, i - 1] } : { mesh: 0 })))],
    ["cycle", (gltf) => (gltf.nodes[0].children = [0])],
  ])
    refusedAtOnce("lie.gltf", changed(change), pattern);
  refusedAtOnce("deep.gltf", `{"extras":${"[".repeat(1e5)}`, "nests more than 2048");
  refusedAtOnce("draco.gltf", dracoTriangle(1e9), "Draco.*(damaged|crashed)");
});

test("an STL, a PLY or an FBX with false or huge counts is refused at once", () => {
  const stl = Buffer.from(BINARY_STL);
  stl.writeUInt32LE(4e9, 80);
  refusedAtOnce("lie.stl", stl, "cut off");
  refusedAtOnce("lie.ply", PLY.replace("vertex 8", "vertex 2000000000"), "cut off");
  const ply = Buffer.from(BINARY_PLY.toString("latin1").replace("list uchar", "list uint"), "latin1");
  refusedAtOnce("list.ply", ply, "cut off");
  refusedAtOnce("lie.fbx", FBX.replace("*24", "*2000000000"), "damaged");
  const pairs = many(5000, (i) => [10 + i, i && 9 + i]);
  refusedAtOnce("deep.fbx", fbxWithModels(5000, pairs), "(nest more than 4096|damaged)");
});

test("too many bytes, chunks, bones or texels are refused at once", () => {
  const [model, output] = [write("cube.obj", OBJ), temporary("out.glb")];
  truncateSync(write("huge.stl", ""), 2 ** 32);
  refusedAfter(ULIMITS, 1, /huge.stl: .*limit of 4 GB/, "info", temporary("huge.stl"));
  const configured = (pattern, config) =>
    refusedAfter(ULIMITS, 1, pattern, "fracture", model, "--config", write("a.json", config), "-o", output);
  configured(/a.json: chunks: .*at most 1000000/, { chunks: 1e7 });
  configured(/1000000/, { chunks: 1000, depth: 8, children_per_chunk: 1000 });
  configured(/a.json: .*depth/, `{"rules":${"[".repeat(1e5)}`);
  const addBones = (gltf) => gltf.skins.push({ joints: many(17000, () => gltf.nodes.push({}) - 1) });
  refusedAtOnce("bony.gltf", changed(addBones, chain(["a", "b"], [{ name: "body", on: 0 }])), "16384", "merge");
  refusedAfter(ULIMITS, 2, /16384/, "snow", "--size", 1000, "--texel", 0.001, "-o", temporary("out.png"));

  const picture = Buffer.from(RED_PIXEL);
  for (const [side, pattern] of [
    [4000, /too few for 4000 by 4000/],
    [60000, /over \d+ pixels across/],
  ]) {
    picture.writeUInt32LE(side * 0x10001, 12);
    configured(pattern, { stencil: write("lie.tga", picture) });
    const textured = write("textured.gltf", { ...cubes({}), images: [{ uri: dataUri(picture) }] });
    assert.match(runAfter(ULIMITS, "info", textured).stderr, pattern);
  }
});

const POSITIONS = Buffer.from(new Float32Array(CUBE.positions).buffer);
const referring = (uri) =>
  write(
    "tree/model.gltf",
    changed((gltf) => (gltf.buffers[0].uri = uri)),
  );

test("a glTF reads nothing outside its folder tree, unless that is allowed", () => {
  const outside = write("tree-beside/secret.bin", POSITIONS);
  write("tree/inner/own.bin", POSITIONS);
  symlinkSync(outside, temporary("tree/link.bin"));
  symlinkSync(temporary("tree-beside"), temporary("tree/door"));
  symlinkSync("inner/own.bin", temporary("tree/near.bin"));
  execFileSync("mkfifo", [temporary("tree/pipe.bin")]);
  for (const uri of [
    outside,
    "%2e%2e%2ftree-beside/secret.bin",
    "inner\\..\\..\\tree-beside\\secret.bin",
    "link.bin",
    "DOOR/secret.bin",
  ])
    refused(1, /model.gltf: .*outside the model's folder/, "info", referring(uri));
  assert.equal(report("info", referring("link.bin"), "--allow-outside").triangles, 12);
  assert.equal(report("info", referring("near.bin")).triangles, 12);
  for (const uri of ["pipe.bin", "/dev/zero"])
    refused(1, /not an ordinary file/, "info", referring(uri), "--allow-outside");
  refused(1, /web address/, "info", referring("https%3A//models.invalid/a.bin"), "--allow-outside");
});

test("a model whose files are all links into one folder is read", () => {
  write("tree/own.bin", POSITIONS);
  referring("own.bin");
  mkdirSync(temporary("links"));
  for (const name of ["model.gltf", "own.bin"]) symlinkSync(`../tree/${name}`, temporary(`links/${name}`));
  assert.equal(report("info", temporary("links/model.gltf")).triangles, 12);
});

test("an MTL and an FBX read nothing outside their folder tree either", () => {
  const secret = write("secret.tga", RED_PIXEL);
  const textured = `vt 0 0\nusemtl a\n${OBJ.replace(/^f.*/gm, (line) => line.replace(/\d/g, "$&/1"))}`;
  write("secret.mtl", "newmtl a\n");
  write("room/a.mtl", "newmtl a\nmap_Kd link.tga\n");
  symlinkSync(secret, temporary("room/link.tga"));
  const layer = `LayerElementUV: 0 {\nMappingInformationType: "ByVertice"\nReferenceInformationType: "Direct"\nUV: *16 {\na: ${Array(16).fill(0)}\n}\n}
LayerElementMaterial: 0 {\nMappingInformationType: "AllSame"\nReferenceInformationType: "IndexToDirect"\nMaterials: *1 {\na: 0\n}\n}
Layer: 0 {\n${["UV", "Material"].map((kind) => `LayerElement: {\nType: "LayerElement${kind}"\nTypedIndex: 0\n}\n`).join("")}}\n`;
  const materials = `Material: 3, "Material::a", "" {\nVersion: 102\n}\nTexture: 4, "Texture::a", "" {\nRelativeFilename: "..\\secret.tga"\n}\n`;
  const fbx = FBX.replace("PolygonVertexIndex", `${layer}$&`)
    .replace("Model: 2,", `${materials}$&`)
    .replace('C: "OO",1,2\n', '$&C: "OO",3,2\nC: "OP",4,3,"DiffuseColor"\n');
  for (const [name, contents] of Object.entries({
    "library.obj": `mtllib ../secret.mtl\n${textured}`,
    "texture.obj": `mtllib a.mtl\n${textured}`,
    "texture.fbx": fbx,
  })) {
    const { warnings, images } = report("info", write(`room/${name}`, contents));
    assert.match(warnings.join(), /outside the model's folder/, name);
    assert.equal(images, 0);
    assert.deepEqual(report("info", temporary(`room/${name}`), "--allow-outside").warnings, []);
  }
});
