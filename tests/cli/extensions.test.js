// Required extensions, KHR_meshopt_compression and VRM.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { dataUri } from "./samples.js";
import { chain } from "./skinned_models.js";
import {
  addAccessor,
  binaryOf,
  close,
  cubes,
  CUBE,
  jsonOf,
  RED_PIXEL,
  refused,
  report,
  run,
  temporary,
  write,
} from "./support.js";

test("an unknown required extension is refused by name, before its data is misread", () => {
  const gltf = { ...cubes({}), extensionsUsed: ["KHR_lights_punctual", "ACME_zip"] };
  assert.equal(
    report("info", write("used.gltf", { ...gltf, extensionsRequired: ["KHR_lights_punctual"] })).triangles,
    12,
  );
  gltf.buffers[0] = { byteLength: 96 };
  refused(
    1,
    /requires the extension ACME_zip/,
    "info",
    write("zip.gltf", { ...gltf, extensionsRequired: gltf.extensionsUsed }),
  );
});

/** A glTF with one compressed buffer view for each of `streams`, and a fallback buffer without data. */
function compressed(...streams) {
  const name = "KHR_meshopt_compression";
  return {
    asset: { version: "2.0" },
    extensionsUsed: [name],
    extensionsRequired: [name],
    buffers: [
      { byteLength: 1 << 20, extensions: { [name]: { fallback: true } } },
      ...streams.map(({ data }) => ({ uri: dataUri(data) })),
    ],
    bufferViews: streams.map(({ data, ...settings }, i) => ({
      buffer: 0,
      extensions: { [name]: { buffer: i + 1, byteLength: data.length, mode: "ATTRIBUTES", ...settings } },
    })),
  };
}

function decompress(stream) {
  report("convert", write("packed.gltf", compressed(stream)), "-o", temporary("plain.glb"));
  assert.doesNotMatch(JSON.stringify(jsonOf(temporary("plain.glb"))), /meshopt/);
  return new Uint8Array(binaryOf(temporary("plain.glb"), 0)).buffer;
}

// meshoptimizer 1.3 encoded these words at level 3. They take two blocks, and every channel mode.
const WORDS = Array.from({ length: 260 }, (_, i) => [
  (((i * i) >> 8) & 255) | (i % 37 ? 0 : 0x5000),
  (i * 3 + 250) * 0x10001,
  ((((i * i * i) >> 3) % 8) << 6) | 5,
  i < 256 ? 9 : (i * 0x3b9aca07) >>> 0,
]).flat();
const ENCODED_WORDS = Buffer.from(
  `
  oaCZpqqoqvr/gAIAgICAggiCCIiIiIiIooiiioqKiqKqiqqqqqqqqqrqq6rqBAQEQiJCIkIkIkJCJCJCQkJCQkJCQkJCQkQkQkJEJEJEQkRCREJE
  RCREREJEREREREREEVFEBAIAn2AAoJ8ADKCfAICgAQCfMACgnwAGoJ8AwKCfqqqqqgZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZm
  ZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZm
  ZmZmZmZmZmZmqqqqqgZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZm
  ZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmqqqqqgASN0EjY2JSVnAVYwFBQHQ0VnMFZycm
  FhI0USdFBQQwcBI3QSNjYlJWcBVjAUFAdDRWcwVnJyYWEjRRJ0UFBDBwEjdBI2NiUlZwFWMBQUB0NFZzBWcnJhYSNFEnRQUEMHASN0EjY2JSVnAV
  YwFBQHQ0VnMFZycmFhI0USdFBQQwr7uu/wQEBAQAAACgBgYGBgYGBgYHAAECEQ4ODg5ra2try8nJy3h2eAAAAAAAUAAA+gD6AAUAAAAJAAAAAAEi
  AA==`,
  "base64",
);

test("version 1 of meshopt's attribute stream decodes to what was encoded", () => {
  assert.deepEqual([...new Uint32Array(decompress({ data: ENCODED_WORDS, count: 260, byteStride: 16 }))], WORDS);
});

test("a damaged meshopt stream is refused or decoded, and never crashes", () => {
  const info = (data, count = 260) => ["info", write("damaged.gltf", compressed({ data, count, byteStride: 16 }))];
  refused(1, /meshopt.*damaged/, ...info(ENCODED_WORDS.subarray(0, -1)));
  refused(1, /meshopt.*damaged/, ...info(ENCODED_WORDS, 600));
  refused(1, /meshopt.*version/, ...info([0xa2, ...ENCODED_WORDS.subarray(1)]));
  for (let at = 1; at < ENCODED_WORDS.length; at += 97)
    assert.ok([0, 1].includes(run(...info(ENCODED_WORDS.map((byte, i) => (i === at ? ~byte : byte)))).status));
});

test("meshopt's colour filter gives the encoded colours, to their precision", () => {
  const colors = [1, 0, 0, 1, 0, 0.5, 1, 0.25, 0.2, 0.9, 0.4, 0];
  for (const [Type, bits, text] of [
    [Uint8Array, 7, "of8AQBgA+2QAPkwAXR8AAAAAAAAAAAAAAAAAAAAAAAAAID/hfwA="],
    [Uint16Array, 12, "of//AADNAAgCAATMAB0MAAFnAAgIAAIAAAkDAAAAAAAAAAAAAAAAAAAABP8HAfz/DwAA"],
  ]) {
    const stream = { data: Buffer.from(text, "base64"), count: 3, byteStride: 4 * Type.BYTES_PER_ELEMENT };
    const decoded = new Type(decompress({ ...stream, filter: "COLOR" }));
    const full = 256 ** Type.BYTES_PER_ELEMENT - 1;
    colors.forEach((value, i) => assert.ok(Math.abs(decoded[i] / full - value) <= 2 / 2 ** bits, `component ${i}`));
  }
});

/** An avatar that is a unit cube from the origin, with the root extension `name`. */
function avatar(name, extension) {
  const gltf = chain(["hips", "head"], [{ name: "body", on: 0, colors: CUBE.positions }]);
  return { ...gltf, extensionsUsed: [name], extensionsRequired: [name], extensions: { [name]: extension } };
}

test("VRM 0 is turned to face +Z once, and VRM 1 is not turned", () => {
  const minimum = (path) => report("info", path).bounds.min.map((value) => Math.round(value) + 0);
  assert.deepEqual(minimum(write("new.vrm", avatar("VRMC_vrm", { specVersion: "1.0" }))), [0, 0, 0]);
  assert.deepEqual(minimum(write("old.vrm", avatar("VRM", {}))), [-1, 0, -1]);
  for (const verb of ["convert", "merge", "rig"]) {
    report(verb, temporary("old.vrm"), "-o", temporary("out.glb"));
    assert.deepEqual(minimum(write("again.vrm", readFileSync(temporary("out.glb")))), [-1, 0, -1], verb);
  }
});

test("an MToon material is written as its base colour, without metal or vertex colours", () => {
  const old = avatar("VRM", {
    materialProperties: [
      {
        shader: "VRM/MToon",
        floatProperties: { _BlendMode: 1, _Cutoff: 0.25, _CullMode: 0 },
        vectorProperties: { _Color: [0.5, 1, 0, 1] },
        textureProperties: { _MainTex: 0 },
      },
    ],
  });
  Object.assign(old, { images: [{ uri: dataUri(RED_PIXEL) }], textures: [{ source: 0 }] });
  report("merge", write("old.vrm", old), "-o", temporary("old.glb"));
  const [{ pbrMetallicRoughness: pbr, alphaMode, alphaCutoff, doubleSided }] = jsonOf(temporary("old.glb")).materials;
  assert.deepEqual([alphaMode, alphaCutoff, doubleSided, pbr.baseColorTexture], ["MASK", 0.25, true, { index: 0 }]);
  close(pbr.baseColorFactor[0], 0.214, 1e-3, "mid grey of sRGB");

  const recent = avatar("VRMC_vrm", { specVersion: "1.0" });
  recent.materials[0].extensions = { VRMC_materials_mtoon: { specVersion: "1.0" } };
  report("merge", write("new.vrm", recent), "-o", temporary("new.glb"));
  for (const { materials, meshes } of [jsonOf(temporary("old.glb")), jsonOf(temporary("new.glb"))]) {
    assert.equal(materials[0].pbrMetallicRoughness.metallicFactor, 0);
    assert.equal(meshes[0].primitives[0].attributes.COLOR_0, undefined);
  }
});

test("the morph targets of VRM 0 keep their names, and an index of -1 is no attribute", () => {
  const gltf = avatar("VRM", {});
  const POSITION = addAccessor(gltf, new Float32Array(CUBE.positions), "VEC3");
  Object.assign(gltf.meshes[0].primitives[0], {
    targets: [{ POSITION, TANGENT: -1 }],
    extras: { targetNames: ["smile"] },
  });
  report("merge", write("smile.vrm", gltf), "-o", temporary("smile.glb"));
  assert.deepEqual(jsonOf(temporary("smile.glb")).meshes[0].extras.targetNames, ["smile"]);
});
