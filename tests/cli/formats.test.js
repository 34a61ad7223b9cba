// Reads and writes each model format, with files that the tests generate.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { BINARY_PLY, BINARY_STL, FBX, OBJ, PLY, STL } from "./samples.js";
import {
  addAccessor,
  binaryOf,
  close,
  CUBE,
  cubes,
  fracture,
  jsonOf,
  RED_PIXEL,
  refused,
  report,
  temporary,
  validate,
  write,
} from "./support.js";

test("each format gives the same cube, however its text was saved", async () => {
  const texts = { "cube.obj": OBJ, "cube.ply": PLY, "cube.stl": STL, "cube.gltf": JSON.stringify(cubes({}), null, 1) };
  const files = [write("binary.ply", BINARY_PLY), write("binary.stl", BINARY_STL)];
  for (const [name, text] of Object.entries(texts)) {
    files.push(write(name, text), write(`é ü/${name.toUpperCase()}`, `\ufeff${text.replaceAll("\n", " \r\n")}`));
    files.push(write(`wide/${name}`, Buffer.from(`\ufeff${text.trim()}`, "utf16le")));
  }
  files.push(write("big-endian.obj", Buffer.from(`\ufeff# \ud83d is unpaired\n${OBJ}`, "utf16le").swap16()));
  for (const file of files) {
    const { volume, outerArea, report: result } = await fracture(file, "--chunks", 5);
    assert.equal(result.source_triangles, 12, file);
    close(volume, 1, 1e-6, file);
    close(outerArea, 6, 1e-6, file);
  }
});

test("an FBX arrives in metres with Y up", () => {
  const { bounds, problems } = report("info", write("cube.fbx", FBX));
  close(bounds.max[1], 2, 1e-6);
  close(bounds.min[2], -1, 1e-6);
  assert.equal(problems.turned_shells, 0);
});

test("a cut-off file of any format is refused, and the old output stays", () => {
  report("convert", write("whole.gltf", cubes({})), "-o", temporary("whole.glb"));
  report("fracture", temporary("whole.glb"), "--chunks", 2, "-o", temporary("whole.sunder"));
  const files = {
    "a.ply": PLY,
    "b.ply": BINARY_PLY,
    "a.stl": STL,
    "b.stl": BINARY_STL,
    "a.fbx": FBX,
    "a.obj": OBJ.slice(0, 70),
  };
  for (const name of ["whole.gltf", "whole.glb", "whole.sunder"]) files[name] = readFileSync(temporary(name));
  const output = write("old.glb", "old");
  for (const [name, contents] of Object.entries(files))
    for (const fraction of [0, 0.02, 0.3, 0.6, 0.97])
      refused(
        1,
        new RegExp(`cut/${name}: .*(cut off|empty)`),
        "fracture",
        write(`cut/${name}`, contents.slice(0, fraction * contents.length)),
        "-o",
        output,
      );
  assert.equal(readFileSync(output, "utf8"), "old");
});

test("other bad files are refused with their cause", () => {
  const bad = (pattern, change) => {
    const gltf = cubes({}, {});
    change(gltf);
    refused(1, new RegExp(`bad.gltf: .*${pattern}`), "info", write("models/bad.gltf", gltf));
  };
  write("outside.bin", Buffer.from(new Float32Array(CUBE.positions).buffer));
  bad("gone.bin.*No such file", (gltf) => (gltf.buffers[0].uri = "gone.bin"));
  bad("web address", (gltf) => (gltf.buffers[0].uri = "http://localhost/cube.bin"));
  bad("past the end", (gltf) => (gltf.accessors[0].count = 9));
  bad("only 7 vertices", (gltf) => (gltf.accessors[0].count = 7));
  bad("not finite", (gltf) => addAccessor(gltf, new Float32Array([0, NaN, 0]), "VEC3"));
  bad("cycle", (gltf) => gltf.nodes.forEach((node, i) => (node.children = [1 - i])));
  bad("mesh that does not exist", (gltf) => (gltf.nodes[0].mesh = 5));
  bad("outside the model's folder", (gltf) => (gltf.buffers[0].uri = "../outside.bin"));
  assert.equal(report("info", temporary("models/bad.gltf"), "--allow-outside").triangles, 24);
  refused(1, /nan.obj: .*not finite/, "info", write("nan.obj", OBJ.replace("v 1 1 1", "v 1 nan 1")));
  refused(1, /none.glb: .*No such file/, "info", temporary("none.glb"));
  refused(1, /no\/out.glb: cannot write/, "fracture", write("cube.obj", OBJ), "-o", temporary("no/out.glb"));
});

test("mirrored, scaled, instanced and distant nodes are merged in world space", async () => {
  const gltf = cubes({ scale: [-2, 1, 1], translation: [8000.125, 0, 0] }, { translation: [8000, 2, 0] });
  gltf.extensionsUsed = ["EXT_mesh_gpu_instancing"];
  const TRANSLATION = addAccessor(gltf, new Float32Array([0, 0, 0, 0, 2, 0, 0, 4, 0]), "VEC3");
  gltf.nodes[1].extensions = { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION } } };
  const { volume, report: result, chunks } = await fracture(write("placed.gltf", gltf));
  assert.equal(result.source_triangles, 48);
  assert.equal(result.repairs.turned_shells, 0);
  close(volume, 5, 1e-6);
  assert.ok(
    chunks.every((chunk) => Math.hypot(...chunk.moment) < 1e-6 * chunk.volume && Math.abs(chunk.centre[0] - 8000) < 2),
  );
});

test("sparse and quantised accessors, strips and fans are read", () => {
  const gltf = cubes({}, { translation: [2, 0, 0] }, { translation: [4, 0, 0] });
  const bounds = { min: [0, 0, 0], max: [1, 2, 1] };
  const indices = { bufferView: addAccessor(gltf, new Uint8Array([2, 3, 6, 7]), "SCALAR"), componentType: 5121 };
  const values = { bufferView: addAccessor(gltf, new Float32Array([0, 2, 0, 1, 2, 0, 0, 2, 1, 1, 2, 1]), "VEC3") };
  gltf.meshes[0].primitives[0].attributes.POSITION =
    gltf.accessors.push({ ...gltf.accessors[0], ...bounds, sparse: { count: 4, indices, values } }) - 1;
  const POSITION = addAccessor(gltf, new Int16Array(CUBE.positions.map((value) => value * 32767)), "VEC3", {
    normalized: true,
  });
  const side = (mode, order) => ({
    mode,
    attributes: { POSITION },
    indices: addAccessor(gltf, new Uint8Array(order), "SCALAR"),
  });
  gltf.meshes[1].primitives = CUBE.quads.map(([a, b, c, d]) => side(5, [a, b, d, c]));
  gltf.meshes[2].primitives = [...CUBE.quads.map((quad) => side(6, quad)), side(1, [0, 1])];
  const info = report("info", write("accessors.gltf", gltf));
  assert.deepEqual([info.triangles, info.other_primitives, info.boundary_edges], [36, 1, 0]);
  assert.ok(Object.values(info.problems).every((count) => count === 0));
  close(info.volume, 4, 1e-9);
});

test("morph targets and eight influences pose a model at rest, and conversion keeps them", async () => {
  const gltf = cubes({ skin: 0 });
  const [primitive] = gltf.meshes[0].primitives;
  const each = (values) => Array(8).fill(values).flat();
  primitive.targets = [
    { POSITION: addAccessor(gltf, new Float32Array(CUBE.positions), "VEC3", { min: [0, 0, 0], max: [1, 1, 1] }) },
  ];
  gltf.meshes[0].weights = [0.5];
  for (const set of [0, 1]) {
    primitive.attributes[`JOINTS_${set}`] = addAccessor(
      gltf,
      new Uint8Array(each([0, 1, 2, 3].map((i) => 4 * set + i))),
      "VEC4",
    );
    primitive.attributes[`WEIGHTS_${set}`] = addAccessor(gltf, new Float32Array(32).fill(1 / 8), "VEC4");
  }
  const joints = Array.from({ length: 8 }, (_, i) => gltf.nodes.push({ translation: [i, 0, 0] }) - 1);
  gltf.scenes[0].nodes.push(gltf.nodes.push({ children: joints, extras: { kept: true } }) - 1);
  gltf.skins = [{ joints }];
  const input = addAccessor(gltf, new Float32Array([0, 1]), "SCALAR", { min: [0], max: [1] });
  const samplers = ["STEP", "LINEAR", "CUBICSPLINE"].map((interpolation, i) => ({
    input,
    interpolation,
    output: addAccessor(gltf, new Float32Array(i === 2 ? 18 : 6), "VEC3"),
  }));
  gltf.animations = [
    {
      name: "wave",
      samplers,
      channels: samplers.map((_, sampler) => ({ sampler, target: { node: 1 + sampler, path: "translation" } })),
    },
  ];

  report("convert", write("rig.gltf", gltf), "-o", temporary("rig2.gltf"));
  report("convert", temporary("rig2.gltf"), "-o", temporary("rig.glb"));
  await validate(temporary("rig2.gltf"));
  await validate(temporary("rig.glb"));
  for (const list of ["nodes", "meshes", "skins", "animations", "accessors"])
    assert.deepEqual(jsonOf(temporary("rig.glb"))[list], gltf[list]);
  const info = report("info", temporary("rig.glb"));
  assert.deepEqual([info.influences, info.joints, info.morph_targets, info.clips], [8, 8, 1, ["wave"]]);
  assert.deepEqual(info.bounds, { min: [3.5, 0, 0], max: [5, 1.5, 1.5] });
});

test("materials, textures, UV sets and colours pass through, and a missing texture is a warning", async () => {
  const gltf = cubes({});
  const [primitive] = gltf.meshes[0].primitives;
  primitive.material = 0;
  primitive.attributes.TEXCOORD_0 = primitive.attributes.TEXCOORD_1 = addAccessor(
    gltf,
    new Float32Array(16).fill(0.25),
    "VEC2",
  );
  primitive.attributes.COLOR_0 = addAccessor(gltf, new Uint8Array(32).fill(51), "VEC4", { normalized: true });
  const material = {
    name: "paint",
    extras: { a: [1] },
    extensions: { ACME_glitter: { amount: 0.5 } },
    emissiveTexture: { index: 0, texCoord: 1 },
  };
  Object.assign(gltf, { extensionsUsed: ["ACME_glitter"], materials: [{ ...material, normalTexture: { index: 1 } }] });
  Object.assign(gltf, {
    textures: [{ source: 0 }, { source: 1 }],
    images: [{ uri: "red%20%E2%9D%A4.tga" }, { uri: "gone.png" }],
  });
  write("red ❤.tga", RED_PIXEL);

  const { path, chunks, report: result } = await fracture(write("painted.gltf", gltf), "--chunks", 4);
  assert.match(result.warnings.join(), /gone.png/);
  assert.deepEqual(jsonOf(path).materials[0], material);
  assert.equal(binaryOf(path, jsonOf(path).images[0].bufferView).toString("latin1", 1, 4), "PNG");
  for (const { primitives } of chunks) {
    assert.deepEqual(
      primitives.map((part) => part.getMaterial().getName()),
      ["paint", "interior"],
    );
    assert.ok(
      primitives[0]
        .getAttribute("TEXCOORD_1")
        .getArray()
        .every((value) => Math.abs(value - 0.25) < 1e-6),
    );
    assert.ok(
      primitives[0]
        .getAttribute("COLOR_0")
        .getArray()
        .every((value) => Math.abs(value - 0.2) < 1e-6),
    );
  }
});

test("a source that is itself invalid in the usual ways still gives a valid file", async () => {
  const gltf = cubes({});
  const [primitive] = gltf.meshes[0].primitives;
  primitive.material = 0;
  primitive.attributes.COLOR_0 = addAccessor(gltf, new Float32Array(24).fill(1.5), "VEC3");
  Object.assign(gltf, {
    materials: [{ emissiveTexture: { index: 0, texCoord: 1 } }],
    textures: [{ source: 0 }],
    images: [{ uri: "red.tga" }],
  });
  write("red.tga", RED_PIXEL);
  const { chunks } = await fracture(write("sloppy.gltf", gltf), "--chunks", 2);
  assert.deepEqual(chunks[0].primitives[0].listSemantics().sort(), [
    "COLOR_0",
    "NORMAL",
    "POSITION",
    "TEXCOORD_0",
    "TEXCOORD_1",
  ]);
});

test("negative weights count as none, even where they would cancel the others", () => {
  const gltf = cubes({ skin: 0 });
  const { attributes } = gltf.meshes[0].primitives[0];
  const each = (values) => Array(8).fill(values).flat();
  gltf.skins = [{ joints: [gltf.nodes.push({}) - 1, gltf.nodes.push({ translation: [5, 0, 0] }) - 1] }];
  attributes.JOINTS_0 = addAccessor(gltf, new Uint8Array(each([0, 1, 0, 0])), "VEC4");
  attributes.WEIGHTS_0 = addAccessor(gltf, new Float32Array(each([1e30, -1e30, 1e-30, 0])), "VEC4");
  assert.deepEqual(report("info", write("negative.gltf", gltf)).bounds, { min: [0, 0, 0], max: [1, 1, 1] });
});

test("an OBJ finds its MTL's texture by a Windows path", async () => {
  write("obj/Maps/Red.tga", RED_PIXEL);
  write("obj/cube.mtl", "\ufeffnewmtl clay\r\nKd 0.5 0.25 1\r\nmap_Kd maps\\red.tga\r\n");
  const model = write(
    "obj/cube.obj",
    `mtllib cube.mtl\nvt 0 0\nusemtl clay\n${OBJ.replace(/^f.*/gm, (line) => line.replace(/\d/g, "$&/1"))}`,
  );
  const { path, report: result } = await fracture(model, "--chunks", 2);
  const { name, pbrMetallicRoughness } = jsonOf(path).materials[0];
  assert.deepEqual(
    [name, pbrMetallicRoughness.baseColorFactor, pbrMetallicRoughness.baseColorTexture, result.warnings],
    ["clay", [0.5, 0.25, 1, 1], { index: 0 }, []],
  );
});

test("info accepts a model that cannot be fractured", () => {
  const gltf = cubes({});
  gltf.meshes[0].primitives[0].mode = 0;
  assert.equal(report("info", write("points.gltf", gltf)).triangles, 0);
  refused(1, /points.gltf: .*no triangles/, "fracture", temporary("points.gltf"), "-o", temporary("out.glb"));
});

test("a concave face with corners in a line keeps its area", () => {
  const comb = [0, 0, 3, 0, 7, 0, 7, 6, 5, 6, 5, 2, 4, 2, 4, 6, 3, 6, 3, 2, 1, 2, 1, 6, 0, 6, 0, 2];
  const corners = Array.from({ length: comb.length / 2 }, (_, i) => `v ${comb[2 * i]} ${comb[2 * i + 1]} 0`);
  for (let first = 0; first < corners.length; first++) {
    const face = corners.map((_, i) => ((first + i) % corners.length) + 1).join(" ");
    const info = report("info", write("comb.obj", `${corners.join("\n")}\nf ${face} # a comb\n`));
    assert.deepEqual([info.area, info.triangles], [30, 12]);
  }
});

test("odd but ordinary PLY, STL and OBJ files are read or refused by their cause", () => {
  const header = (format, rest) =>
    `ply\nformat ${format} 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n${rest}end_header\n`;
  const points = Buffer.from(new Float32Array([0, 0, 0, 2, 0, 0, 0, 1, 0]).buffer);
  points[0] = 10;
  const faces = header("binary_little_endian", "element face 1\nproperty list uchar uchar vertex_indices\n");
  const feed = write("feed.ply", Buffer.concat([Buffer.from(faces), points, Buffer.from([3, 0, 1, 2])]));
  close(report("info", feed).area, 1, 1e-9);

  const text = "0 0 0\n2 0 0\n0 1 0\n";
  assert.equal(report("info", write("cloud.ply", header("ascii", "") + text)).other_primitives, 1);
  const strips = header("ascii", "element tristrips 1\nproperty list int int vertex_indices\n");
  refused(1, /triangle strips/, "info", write("strips.ply", `${strips}${text}3 0 1 2\n`));

  const facet = `facet normal -nan(ind) -nan(ind) -nan(ind)\nouter loop\n${text.replace(/^(?=.)/gm, "vertex ")}`;
  close(report("info", write("nan.stl", `solid a\n${facet}endloop\nendfacet\nendsolid a\n`)).area, 1, 1e-9);
  refused(1, /not finite/, "info", write("nan.obj", "v 1.#QNAN 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n"));
});
