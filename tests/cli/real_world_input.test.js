// Settings as people save them, mistakes in them, and files from a later version.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { OBJ, STL } from "./samples.js";
import { close, cubes, RED_PIXEL, refused, report, temporary, write } from "./support.js";

const [model, output] = [write("cube.obj", OBJ), temporary("out.sunder")];

function bytesOf(...options) {
  report("fracture", model, ...options, "-o", output);
  return readFileSync(output);
}

test("sites and configs give the same chunks, however they were saved", () => {
  const clean = bytesOf("--sites", write("clean.txt", "0.25 0.5 0.5\n0.75 0.5 0.125\n"), "--density", 900.5);
  for (const text of [
    "\ufeffx,y,z\r\n0.25,0.5,0.5\r\n0.75,0.5,0.125",
    'Éclats du mur\n"X";"Y";"Z"\n0,25;0,5;0,5\n;;\n0,75;0,5;0,125\n',
  ]) {
    write("Mur é/Sites.CSV", text);
    const config = '\ufeff{ // Für\r\n "sites": ".\\\\Sites.CSV", /* , */ "density": 900.5,\r\n}\r\n';
    assert.deepEqual(bytesOf("--config", write("Mur é/A B.JSON", config)), clean);
  }
});

test("what is ambiguous or misspelt is named", () => {
  const wrong = (pattern, option, text) =>
    refused(1, pattern, "fracture", model, option, write("a.txt", text), "-o", output);
  wrong(/a.txt: line 1: .*three finite numbers/, "--sites", "0,25,0,5,0,5\n");
  wrong(/a.txt: line 2: "#DIV/, "--sites", "0,0,0\n#DIV/0!,1,1\n");
  wrong(/a.txt: line 1: .*decimal/, "--stencil", "0,5;0;1;0;0;1\n");
  wrong(/a.txt: line 1, .*decimal point/, "--config", '{"density": 900,5}');
  wrong(/a.txt: line 1, .*backslash/, "--config", '{"sites": "data\\sites.txt"}');
  wrong(/a.txt: no setting "chuncks"; did you mean "chunks"/, "--config", { chuncks: 3 });
  wrong(/a.txt: line 1: the columns must be x, y and z/, "--sites", "id,x,y\n0,0,0\n");
  refused(2, /did you mean --config/, "fracture", model, "--confg", "a.json", "-o", output);
  refused(2, /no option --jsn; did you mean --json/, "fracture", model, "--jsn", "-o", output);
  refused(2, /decimal point/, "fracture", model, "--roughness", "0,5", "-o", output);
  refused(2, /no option --secnds; did you mean --seconds/, "simulate", model, "--secnds", 1, "-o", temporary("a.glb"));
});

test("a model that looks like millimetres or centimetres gets a hint, until it has a scale", () => {
  const hints = (...words) => report(...words).warnings.filter((text) => text.includes("--scale")).length;
  const part = write(
    "part.stl",
    STL.replace(/^vertex.*/gm, (line) => line.replaceAll("1", "25")),
  );
  const figure = write("figure.gltf", cubes({ scale: [50, 180, 30] }));
  assert.deepEqual([hints("info", part), hints("info", model)], [1, 0]);
  assert.equal(hints("fracture", figure, "--chunks", 2, "-o", output), 1);
  assert.equal(hints("fracture", figure, "--chunks", 2, "--scale", 1, "-o", output), 0);
});

test("a character of the wrong size gets a hint, and convert can scale it", () => {
  const [giant, scaled] = [temporary("giant.glb"), temporary("scaled.glb")];
  const head = (file) =>
    report("damage", file, "--clip", "walk", "--time", 0.3, "--sever", "head", "-o", temporary("hurt.glb"));
  report("convert", "examples/robot/robot.glb", "--scale", 100, "-o", giant);
  report("convert", giant, "--scale", 0.01, "-o", scaled);
  assert.match(head(giant).warnings.join(), /182 m across.*--scale/);
  assert.doesNotMatch(head(scaled).warnings.join(), /--scale/);
  close(head(scaled).actions[0].mass, head("examples/robot/robot.glb").actions[0].mass, 0.02);
  report("fracture", model, "-o", giant);
  refused(1, /giant.glb: it is baked/, "convert", giant, "--scale", 2, "-o", scaled);
});

test("a texture is found by a path in quotes, in Latin-1, or with its accents spelt otherwise", () => {
  write("tex/Tex tures/é.tga", RED_PIXEL);
  const obj = write("tex/a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
  for (const [path, encoding] of [
    ['"Tex tures\\é.tga"', "utf8"],
    ["Tex tures/é.tga", "latin1"],
    ["Tex tures/é.tga".normalize("NFD"), "utf8"],
    ["TEX TURES/É.TGA", "utf8"],
  ]) {
    write("tex/a.mtl", Buffer.from(`newmtl a\nmap_Kd ${path}\n`, encoding));
    const { images, missing_images } = report("info", obj);
    assert.deepEqual([images, missing_images], [1, 0]);
  }
});

test("a name that could mean two files is not guessed at", () => {
  for (const name of ["two/Data.bin", "two/DATA.bin"]) write(name, "four");
  const gltf = write("two/a.gltf", { asset: { version: "2.0" }, buffers: [{ uri: "data.bin", byteLength: 4 }] });
  refused(1, /data.bin.*any of 2 files/, "info", gltf);
});

test("a file from a later version is refused by name", () => {
  const later = write("later.json", { unheard_of: true, version: 2 });
  const glb = temporary("out.glb");
  for (const words of [["fracture", model, "--config"], ["rig", model, "--config"], ["snow", "--config"], ["simulate"]])
    refused(1, /later.json: .*version 2, and Sunder .* reads up to 1; update Sunder/, ...words, later, "-o", glb);
  for (const name of ["SUNDER_breakable", "SUNDER_character", "SUNDER_physics_asset", "SUNDER_cloth"]) {
    const version = name === "SUNDER_breakable" ? 3 : 2;
    const holder = { extensions: { [name]: { version } } };
    const gltf = name === "SUNDER_cloth" ? cubes(holder) : { ...cubes({}), ...holder };
    const message = new RegExp(`later.gltf: its ${name} is of version ${version}.*update Sunder`);
    refused(1, message, "info", write("later.gltf", gltf));
  }
  const asset = { version: "2.1", minVersion: "2.1" };
  refused(1, /later.gltf: it needs glTF 2.1/, "info", write("later.gltf", { ...cubes({}), asset }));
});
