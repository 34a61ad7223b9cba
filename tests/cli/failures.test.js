// Decoders that crash or hang, writes that fail, and names that would be commands.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import test from "node:test";
import { setTimeout } from "node:timers/promises";
import { chain } from "./skinned_models.js";
import { BINARY_PLY, BINARY_STL, dracoTriangle, FBX, fbxWithModels, OBJ, PLY } from "./samples.js";
import { cubes, jsonOf, RED_PIXEL, refused, refusedAfter, report, run, temporary, TOOL, write } from "./support.js";

test("a file that crashes Assimp ends in our message", () => {
  const ring = fbxWithModels(2, ["10,0", "11,10", "10,11"]);
  refused(1, /ring.fbx: .*damaged/, "info", write("ring.fbx", ring));
  refusedAfter("trap '' CHLD", 1, /ring.fbx: .*damaged/, "info", temporary("ring.fbx"));
});

test("a file that Assimp would never finish is refused", () => {
  const twice = Array.from({ length: 120 }, (_, i) => [11 + (i >> 1), 10 + (i >> 1)]);
  const file = write("doubling.fbx", fbxWithModels(61, ["10,0", ...twice]));
  refusedAfter("ulimit -S -t 1", 1, /doubling.fbx: .*damaged/, "info", file);
});

test("an FBX object that Assimp skips is reported, and refused if nothing else is left", () => {
  const damaged = FBX.replace("a: 0,4", "a: 0,40");
  refused(1, /lost.fbx: .*none of its meshes/, "info", write("lost.fbx", damaged));
  const intact = /Geometry: 1.*?(?=Model: 2)/s.exec(FBX)[0].replace("Geometry: 1", "Geometry: 3");
  const both = damaged.replace("Model: 2", `${intact}$&`).replace('C: "OO",1,2', '$&\nC: "OO",3,2');
  const { warnings, triangles } = report("info", write("lost.fbx", both));
  assert.match(warnings.join(), /lost.fbx: a damaged object/);
  assert.equal(triangles, 12);
});

test("a header that counts too few is refused, but padding is not", () => {
  const few = Buffer.from(BINARY_STL).fill(10, 80, 81);
  refused(1, /few.stl: it holds more triangles than the 10/, "info", write("few.stl", few));
  for (const ply of [PLY, BINARY_PLY]) {
    const fewer = Buffer.from(Buffer.from(ply).toString("latin1").replace("face 6", "face 5"), "latin1");
    refused(1, /few.ply: it holds more than its header counts/, "info", write("few.ply", fewer));
  }
  for (const [name, whole] of Object.entries({ "padded.stl": BINARY_STL, "padded.ply": BINARY_PLY }))
    assert.equal(report("info", write(name, Buffer.concat([whole, Buffer.alloc(100)]))).triangles, 12);
});

test("a rig that fails leaves the old config", () => {
  const config = write("mine.json", "{}");
  refused(1, /o.glb/, "rig", "examples/robot/robot.glb", "--write-config", config, "-o", temporary("none/o.glb"));
  assert.equal(readFileSync(config, "utf8"), "{}");
});

test("Draco data is read, or refused if it is cut off", () => {
  const gltf = dracoTriangle();
  assert.equal(report("info", write("draco.gltf", gltf)).area, 1);
  gltf.bufferViews[0].byteLength--;
  refused(1, /draco.gltf: .*Draco.*damaged/, "info", write("draco.gltf", gltf));
});

const IMAGES = {
  tga: Buffer.from(RED_PIXEL).toString("hex"),
  "rle.tga": "00000a0000000000000000000200020018008100ff00810000ff",
  // Some writers leave out the padding of the last row, as here.
  bmp: `424d39000000000000003600000028000000010000000100000001001800${"00".repeat(24)}0000ff`,
  gif: "47494638396101000100800000ff00000000002c0000000001000100000202440100",
  psd: `38425053000100000000000000030000000100000001000800030000000000000100${"00".repeat(256 + 6)}ff0000`,
};

test("an image that is cut at any length is left out, and not made up", () => {
  for (const [extension, hex] of Object.entries(IMAGES)) {
    const whole = Buffer.from(hex, "hex");
    const images = Array.from(whole, (_, i) => ({ uri: write(`${i + 1}.${extension}`, whole.subarray(0, i + 1)) }));
    const info = report("info", write("cut.gltf", { ...cubes({}), images }), "--allow-outside");
    assert.equal(info.missing_images, whole.length - 1, extension);
    assert.match(info.warnings.at(-1), new RegExp(`/${whole.length - 1}.${extension}.*cut off`));
  }
});

test("a text PLY that may end inside a number is refused", () => {
  const ply = PLY.replace("vertex 8", "vertex 12").replace("\n4 0 4", `\n${"0 0 0\n".repeat(4)}4 0 4`);
  assert.equal(report("info", write("whole.ply", ply.trim())).triangles, 12);
  refused(1, /cut.ply: .*inside its last number/, "info", write("cut.ply", ply.replace(/6\n$/, "1")));
});

function assertUntouched(folder, name) {
  assert.deepEqual(readdirSync(temporary(folder)), [name]);
  assert.equal(readFileSync(temporary(`${folder}/${name}`), "latin1").slice(0, 8), "old");
}

test("a full disk leaves the old output, and nothing beside it", () => {
  const model = write("cube.obj", OBJ);
  for (const name of ["out.glb", "out.sunder"]) {
    const output = write(`${name}.full/${name}`, "old");
    refusedAfter("ulimit -f 1", 1, new RegExp(`${name}: cannot write`), "fracture", model, "--chunks", 5, "-o", output);
    assertUntouched(`${name}.full`, name);
  }
  if (existsSync("/dev/full")) refusedAfter("exec >/dev/full", 1, /cannot write the report/, "info", model);
});

function isWritingIn(pid, folder) {
  try {
    return readdirSync(`/proc/${pid}/fd`).some((file) => readlinkSync(`/proc/${pid}/fd/${file}`).includes(folder));
  } catch {
    return false;
  }
}

test("an interrupt leaves the old output or the complete new one, and nothing beside it", async () => {
  const gltf = cubes({});
  const byteLength = 8 << 20;
  write("large.bin", Buffer.alloc(byteLength));
  gltf.bufferViews.push({ buffer: gltf.buffers.push({ uri: "large.bin", byteLength }) - 1, byteLength });
  const output = write("interrupted/out.gltf", "old");
  const tool = spawn(TOOL, ["convert", write("large.gltf", gltf), "-o", output], { stdio: "ignore" });
  const ended = once(tool, "exit");
  while (tool.exitCode === null && tool.signalCode === null && !isWritingIn(tool.pid, "/interrupted/"))
    await setTimeout(1);
  tool.kill("SIGINT");
  await ended;
  const left = readFileSync(output, "utf8");
  assert.ok(left === "old" || JSON.parse(left).buffers[0].byteLength > byteLength);
  assert.deepEqual(readdirSync(temporary("interrupted")), ["out.gltf"]);
});

const NAME = '"},\\ %s%n <b> // \u001b[2J\u009b2J\u0007\r\n\u202e é';
const assertHarmless = ({ stdout, stderr }) =>
  assert.doesNotMatch((stdout + stderr).replaceAll("\n", ""), /[\p{Cc}\u202e]/u);

test("names stay text in reports, in generated files and on the terminal", () => {
  const gltf = chain(["hips", NAME], [{ name: "body", on: 1, material: NAME }]);
  gltf.images = [{ uri: `${NAME}.png` }];
  const stem = NAME.replaceAll("/", "");
  const model = write(`${stem}.gltf`, gltf);
  const [output, config] = [temporary(`${stem}.glb`), temporary("rig.json")];
  const info = run("info", model, "--json");
  assert.deepEqual(JSON.parse(info.stdout).materials, [NAME]);
  assertHarmless(info);
  for (const [status, ...words] of [
    [0, "info", model],
    [0, "rig", model, "--write-config", config, "-o", output],
    [0, "rig", model, "--config", config, "-o", output],
    [0, "fracture", model, "--chunks", 2, "-o", output],
    [1, "stress", output],
    [1, "fracture", model, "--config", write("key.json", { [NAME]: 1 }), "-o", output],
    [2, "fracture", model, "--pattern", NAME, "-o", output],
    [2, NAME],
  ]) {
    const result = run(...words);
    assert.equal(result.status, status, result.stderr);
    assertHarmless(result);
  }
  assert.ok(JSON.parse(readFileSync(config)).bones.some(({ bone }) => bone === NAME));
  assert.equal(jsonOf(output).materials[0].name, NAME);
});

test("a name that is not UTF-8 is read as Latin-1", () => {
  assert.ok(report("info", write("latin.obj", Buffer.from(`o Säule\n${OBJ}`, "latin1"))).nodes.includes("Säule"));
});
