// The materials of OBJ, FBX and PLY files, as glTF has them.
import assert from "node:assert/strict";
import test from "node:test";
import { inflateSync } from "node:zlib";
import { Fbx } from "./fbx_files.js";
import { OBJ, PLY } from "./samples.js";
import { binaryOf, close, io, jsonOf, report, temporary, validate, write } from "./support.js";

/** A Targa file of one row of RGBA pixels. */
const targa = (...pixels) =>
  new Uint8Array([
    0,
    0,
    2,
    ...Array(9).fill(0),
    pixels.length,
    0,
    1,
    0,
    32,
    8,
    ...pixels.flatMap(([r, g, b, a = 255]) => [b, g, r, a]),
  ]);
const grey = (value) => [value, value, value];
for (const [name, pixels] of Object.entries({
  color: [
    [200, 100, 50],
    [10, 20, 30],
  ],
  leaf: [
    [0, 200, 0],
    [0, 0, 0, 0],
  ],
  glow: [[255, 200, 0]],
  normal: [[128, 128, 255]],
  heights: [grey(0), grey(255)],
  rough: [grey(64)],
  metal: [grey(200)],
}))
  write(`${name}.tga`, targa(...pixels));

/** The bytes of a PNG of one row, whose filter can then depend only on the pixel to the left. */
function pixelsOf(png) {
  const start = png.indexOf("IDAT");
  const [filter, ...row] = inflateSync(png.subarray(start + 4, start + 4 + png.readUInt32BE(start - 4)));
  const size = row.length / png.readUInt32BE(16);
  for (let i = size; i < row.length; i++)
    row[i] = (row[i] + Math.floor(row[i - size] * [0, 1, 0, 0.5, 1][filter])) & 255;
  return row;
}

/** The first material with its PBR members beside the others. Each texture has its image's `name` and `pixels`. */
async function materialOf(model, expectedWarnings = /^$/) {
  const path = temporary("out.glb");
  assert.match(report("convert", model, "-o", path).warnings.join(), expectedWarnings);
  await validate(path);
  const json = jsonOf(path);
  const material = { ...json.materials[0], ...json.materials[0].pbrMetallicRoughness };
  for (const [key, slot] of Object.entries(material).filter(([name]) => name.endsWith("Texture"))) {
    const { source, sampler } = json.textures[slot.index];
    const { name, bufferView } = json.images[source];
    material[key] = { ...slot, name, pixels: pixelsOf(binaryOf(path, bufferView)), ...json.samplers?.[sampler] };
  }
  return material;
}

function fromMtl(statements, header = "", warnings = undefined) {
  write("a.mtl", `${header}\nnewmtl a\n${statements}\n`);
  const faces = OBJ.replace(/^f.*/gm, (line) => line.replace(/\d/g, "$&/1"));
  return materialOf(write("a.obj", `mtllib a.mtl\nvt 0 0\nusemtl a\n${faces}`), warnings);
}

function fromFbx(values, maps = {}, { creator, prefix = "", uvSets } = {}) {
  const fbx = new Fbx(creator);
  const model = fbx.model("box");
  fbx.cube(model, { uvSets });
  const prefixed = Object.entries(values).map(([name, value]) => [prefix + name, value]);
  const material = fbx.material(model, "a", Object.fromEntries(prefixed));
  for (const [property, map] of Object.entries(maps)) fbx.texture(material, prefix + property, ...[map].flat());
  return materialOf(write("a.fbx", fbx.binary()));
}

/** Asserts where a texture takes a UV, both with V up as the source has them. */
function assertMapsUv(slot, [u, v], expected) {
  const { offset, scale, rotation } = slot.extensions.KHR_texture_transform;
  const [x, y, cos, sin] = [u * scale[0], (1 - v) * scale[1], Math.cos(rotation), Math.sin(rotation)];
  const actual = [offset[0] + cos * x + sin * y, 1 - (offset[1] - sin * x + cos * y)];
  actual.forEach((value, k) => close(value, expected[k], 1e-9));
}

test("Blender's OBJ keeps its brightness, glow, normals, roughness and tiling", async () => {
  const material = await fromMtl(
    "Ns 250\nKd 0.64 0.64 0.64\nmap_Kd -s 4 2 1 -o 0.5 0.25 color.tga\nmap_Ke glow.tga\nmap_Bump -bm 0.5 normal.tga",
    "# Blender 4.2 MTL File",
  );
  assert.deepEqual(material.baseColorFactor, [1, 1, 1, 1]);
  assertMapsUv(material.baseColorTexture, [1, 3], [4.5, 6.25]);
  assert.deepEqual([material.emissiveFactor, material.emissiveTexture.name], [[1, 1, 1], "glow.tga"]);
  assert.deepEqual([material.normalTexture.name, material.normalTexture.scale], ["normal.tga", 0.5]);
  assert.equal(material.roughnessFactor, 0.5);
});

test("a colour that is missing or black does not darken its map, and stays if the map is missing", async () => {
  for (const color of ["", "Kd 0 0 0"])
    assert.deepEqual((await fromMtl(`${color}\nmap_Kd color.tga`)).baseColorFactor, [1, 1, 1, 1]);
  const lost = await fromMtl("Kd 0.25\nmap_Kd no.tga\nmap_Ke no.tga", "# Blender", /^[^,]*"no.tga" is left out[^,]*$/);
  assert.deepEqual(
    [lost.baseColorFactor, lost.emissiveFactor],
    [
      [0.25, 0.25, 0.25, 1],
      [0, 0, 0],
    ],
  );
});

test("a map's options may be short, continued and in any case", async () => {
  const { baseColorTexture } = await fromMtl("MAP_KD -blendu off -mm 0 1 \\\n -s 3 -clamp on color.tga");
  assertMapsUv(baseColorTexture, [1, 2], [3, 2]);
  assert.equal(baseColorTexture.wrapS, 33071);
});

test("a map of heights becomes the normals of its slopes", async () => {
  // White is 1 pixel above black in a map 128 wide, so this ramp rises by 2/255 in a pixel, and its step by 1/2.
  write("ramp.tga", targa(...Array.from({ length: 128 }, (_, x) => grey(2 * x))));
  const maps = [await fromMtl("bump -bm 0.25 ramp.tga"), await fromFbx({ BumpFactor: 0.25 }, { Bump: "ramp.tga" })];
  for (const { normalTexture } of maps) {
    assert.equal(normalTexture.scale, 0.25);
    for (const [x, slope] of [
      [64, 2 / 255],
      [0, -252 / 255 / 2],
    ])
      [-slope, 0, 1].forEach((value, k) => {
        const expected = 127.5 + (127.5 * value) / Math.hypot(slope, 1);
        assert.ok(Math.abs(normalTexture.pixels[3 * x + k] - expected) <= 0.51, `${x} ${k}`);
      });
  }
  assert.equal((await fromMtl("bump heights.tga\nnorm normal.tga")).normalTexture.name, "normal.tga");
});

test("opacity, roughness and metal maps are packed as glTF has them", async () => {
  const packed = await fromMtl("map_Kd color.tga\nmap_d heights.tga\nmap_Pr rough.tga\nmap_Pm metal.tga");
  assert.deepEqual([packed.alphaMode, packed.baseColorTexture.pixels], ["MASK", [200, 100, 50, 0, 10, 20, 30, 255]]);
  assert.deepEqual(packed.metallicRoughnessTexture.pixels.slice(1), [64, 200]);
  assert.deepEqual([packed.roughnessFactor, packed.metallicFactor], [1, 1]);
  for (const [statements, mode] of [
    ["map_Kd leaf.tga\nmap_d leaf.tga", "MASK"],
    ["map_Kd color.tga\nmap_d color.tga", undefined],
    ["map_d rough.tga", "BLEND"],
    ["Tr 0.25", "BLEND"],
  ])
    assert.equal((await fromMtl(statements)).alphaMode, mode, statements);
});

test("Maya's Lambert is not darkened, and keeps its glow and its placed texture", async () => {
  const values = { DiffuseColor: grey(0.5), DiffuseFactor: 0.8, EmissiveColor: grey(0) };
  assert.deepEqual((await fromFbx(values)).baseColorFactor, [0.4, 0.4, 0.4, 1]);
  const placed = { Scaling: [4, 2, 1], Rotation: [0, 0, 90], Translation: [0.5, 0.25, 0], UVSet: "second" };
  const maps = { DiffuseColor: ["color.tga", placed], EmissiveColor: "glow.tga", Bump: "normal.tga", NormalMap: "" };
  const material = await fromFbx(values, maps, { uvSets: ["first", "second"] });
  assert.deepEqual(
    [material.baseColorFactor, material.emissiveFactor],
    [
      [1, 1, 1, 1],
      [1, 1, 1],
    ],
  );
  assertMapsUv(material.baseColorTexture, [1, 3], [-5.5, 4.25]);
  assert.deepEqual([material.baseColorTexture.texCoord, material.normalTexture.name], [1, "normal.tga"]);
});

test("the physical materials of Max and Maya give their values and their maps", async () => {
  for (const [prefix, names, mapNames] of [
    ["3dsMax|Parameters|", "base_color roughness metalness emit_color", "base_color_map roughness_map bump_map"],
    [
      "3dsMax|Parameters|",
      "base_color specular_roughness base_metalness emission_color",
      "base_color_map specular_roughness_map bump_map",
    ],
    ["3dsMax|main|", "baseColor roughness metalness emit_color", "base_color_map Roughness_Map norm_map"],
    ["3dsMax|main|", "baseColor roughness metalness emissionColor", "baseColorMap roughnessMap normalMap"],
    ["Maya|", "baseColor specularRoughness metalness emissionColor", "baseColor specularRoughness normalCamera"],
    ["Maya|", "base_color roughness metallic emissive", "TEX_color_map TEX_roughness_map TEX_normal_map"],
  ]) {
    const zip = (keys, list) => Object.fromEntries(keys.split(" ").map((key, i) => [key, list[i]]));
    const values = zip(names, [[0.5, 0.25, 1], 0.25, 0.75, [4, 2, 0]]);
    const plain = await fromFbx(values, {}, { prefix });
    assert.deepEqual(
      [plain.baseColorFactor, plain.roughnessFactor, plain.metallicFactor, plain.emissiveFactor, plain.extensions],
      [[0.5, 0.25, 1, 1], 0.25, 0.75, [1, 0.5, 0], { KHR_materials_emissive_strength: { emissiveStrength: 4 } }],
    );
    const mapped = await fromFbx(values, zip(mapNames, ["color.tga", "rough.tga", "normal.tga"]), { prefix });
    assert.deepEqual(
      [mapped.baseColorFactor, mapped.baseColorTexture.name, mapped.normalTexture.name, mapped.metallicFactor],
      [[1, 1, 1, 1], "color.tga", "normal.tga", 0.75],
    );
    assert.deepEqual(mapped.metallicRoughnessTexture.pixels.slice(1), [64, 255]);
  }
});

test("glossiness is inverted, a map can be switched off, and Blender's Phong is its own material", async () => {
  const prefix = "3dsMax|Parameters|";
  const values = { roughness: 0.25, roughness_inv: 1, base_color_map_on: 0, transparency: 1 };
  const glass = await fromFbx(values, { base_color_map: "color.tga" }, { prefix });
  assert.deepEqual([glass.roughnessFactor, glass.baseColorTexture], [0.75, undefined]);
  assert.equal(glass.extensions.KHR_materials_transmission.transmissionFactor, 1);
  const mapped = await fromFbx(values, { roughness_map: "rough.tga" }, { prefix });
  assert.equal(mapped.metallicRoughnessTexture.pixels[1], 255 - 64);
  const blender = await fromFbx({ Shininess: 25, ReflectionFactor: 1 }, {}, { creator: "Blender" });
  assert.deepEqual([blender.roughnessFactor, blender.metallicFactor], [0.5, 1]);
});

test("each instance has its own materials, and a texture is found below another node", async () => {
  const fbx = new Fbx();
  const models = [fbx.model("left"), fbx.model("right")];
  fbx.connect(fbx.cube(models[0], { slots: [1, 1, 0, 0, 0, 0] }), models[1]);
  const materials = ["a", "b", "c", "d"].map((name, i) => fbx.material(models[i >> 1], name));
  fbx.texture(
    fbx.texture(materials[1], "3dsMax|Parameters|bump_map", ""),
    "3dsMax|Parameters|normal_map",
    "normal.tga",
  );
  assert.equal((await materialOf(write("two.fbx", fbx.text()))).normalTexture.name, "normal.tga");
  const json = jsonOf(temporary("out.glb"));
  const describe = ({ material, indices }) => `${json.materials[material].name} ${json.accessors[indices].count / 6}`;
  assert.deepEqual(
    json.meshes.flatMap((mesh) => mesh.primitives.map(describe)),
    ["b 2", "a 4", "d 2", "c 4"],
  );
});

test("the vertex colours of a PLY and an OBJ become linear, and are not tinted", async () => {
  const ply = PLY.replace("element face", "property uchar red\nproperty uchar green\nproperty uchar blue\n$&");
  for (const model of [
    write("color.ply", ply.replace(/^\d \d \d$/gm, "$& 255 128 0")),
    write("color.obj", OBJ.replace(/^v .*/gm, `$& 1 ${128 / 255} 0`)),
  ]) {
    assert.deepEqual((await materialOf(model)).baseColorFactor, [1, 1, 1, 1]);
    const [mesh] = (await io.read(temporary("out.glb"))).getRoot().listMeshes();
    const color = mesh.listPrimitives()[0].getAttribute("COLOR_0").getElement(0, []);
    [1, 0.21586, 0, 1].forEach((value, k) => close(color[k], value, 1e-4));
  }
});

test("a texture that does not exist is called that, wherever its path leads", async () => {
  for (const path of ["..\\..\\artist\\none.tga", temporary("away/none.png"), "C:\\art\\none.tga"])
    await fromMtl(`map_Kd ${path}`, "", /is left out: there is no such file$/);
});

test("an OBJ's numbers may begin with their point", () => {
  assert.equal(report("info", write("point.obj", "v 0 0 0\nv .5 0 0\nv 0\t.5 -.5\nf 1 2 3\n")).triangles, 1);
});

test("a texture that names no file is not called a link", async () => {
  for (const path of ["./", "missing/none.tga"]) await fromMtl(`map_Kd ${path}`, "", /^(?!.*link).*is left out/);
});
