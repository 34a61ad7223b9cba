// The options and configs of `sunder fracture`, and what it writes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import {
  binaryOf,
  close,
  cubes,
  fracture,
  jsonOf,
  RED_PIXEL,
  refused,
  report,
  run,
  sum,
  temporary,
  validate,
  write,
} from "./support.js";

const house = cubes(
  { name: "wall", scale: [2, 1, 1] },
  { name: "window", translation: [0, 1, 0], scale: [2, 1, 0.01] },
);
house.materials = [{ name: "pane" }];
house.meshes[1].primitives[0].material = 0;
const HOUSE = write("house.gltf", house);
const CUBE = write("cube.gltf", cubes({}));
const OUT = temporary("out.glb");

function bytes(...options) {
  report("fracture", HOUSE, ...options, "-o", OUT);
  return readFileSync(OUT);
}

test("every verb has help with an example", () => {
  for (const verb of ["fracture", "info", "convert", "stress", "simulate", "render", "view", "demo"]) {
    const { status, stdout } = run(verb, "--help");
    assert.equal(status, 0);
    assert.match(stdout, new RegExp(`Example: sunder ${verb}`));
  }
});

test("wrong usage exits with 2 and says what is wrong", () => {
  refused(2, /Usage/);
  refused(2, /no verb "shatter"/, "shatter");
  refused(2, /-o/, "fracture", CUBE);
  refused(2, /\.glb, \.gltf or \.sunder/, "fracture", CUBE, "-o", temporary("out.obj"));
  const wrong = (pattern, ...options) => refused(2, pattern, "fracture", CUBE, "-o", OUT, ...options);
  wrong(/did you mean --chunks/, "--chunk", 5);
  wrong(/at least 1/, "--chunks", -5);
  wrong(/whole number/, "--chunks=2.5");
  wrong(/must be a number/, "--scale", "nan");
  wrong(/above 0/, "--density", 0);
  wrong(/did you mean "bottom"/, "--anchor", "top,botom");
  wrong(/did you mean "glass"/, "--material", "glas");
  wrong(/not both/, "--chunks", 5, "--sites", "x.txt");
  wrong(/lacks its value/, "--seed");
});

test("the bytes depend on the seed, and not on the threads or on how options are given", () => {
  const first = bytes("--chunks", 300, "--seed", -3, "--anchor", "bottom,left", "--threads", 1);
  const config = write(
    "same.json",
    '\ufeff{ // As people write it.\r\n "chunks": 7, /* "x" */ "seed": -3, "anchor": ["bottom", "left",],\r\n}',
  );
  assert.ok(first.equals(bytes("--chunks=300", "--config", config, "--threads", 3)));
  assert.ok(!first.equals(bytes("--chunks", 300, "--seed", 4, "--anchor", "bottom,left")));
});

test("a sites file is read as a person or a spreadsheet writes it", async () => {
  const plain = bytes("--sites", write("plain.txt", "0.5 0.5 -0.25\n1.5 0.5 -0.25\n"));
  const others = [
    "\ufeffx,y,z\r\n0.5,0.5,-0.25\r\n\r\n1.5, .5, -2.5e-1",
    "# two\n0,5;0,5;-0,25\n1,5\t0,5\t-0,25 # last",
  ];
  for (const text of others) assert.ok(plain.equals(bytes("--sites", write("other.csv", text))));
  for (const text of ["0 0 0\n1 nan 0\n", "0 0 0\n1 2\n", "x y z\nn/a 1 2\n", "0 0 0\n1,(2),3", "0 0 0\n1,5,2,5,3,5\n"])
    refused(1, /bad.txt: line 2/, "fracture", CUBE, "--sites", write("bad.txt", text), "-o", OUT);
  refused(1, /none.txt: it has no sites/, "fracture", CUBE, "--sites", write("none.txt", ""), "-o", OUT);
});

test("scale, density, anchors and nodes show in the result", async () => {
  const { report: result, volume } = await fracture(
    HOUSE,
    "--nodes",
    "wall",
    "--scale",
    2,
    "--density",
    100,
    "--anchor",
    "top",
    "--chunks",
    1,
  );
  close(volume, 16, 1e-6);
  assert.deepEqual([result.mass, result.anchors, result.chunks], [1600, 1, 1]);
  assert.deepEqual(Object.keys(result.ms), ["load", "prepare", "fracture", "colliders", "write"]);
  assert.equal(report("fracture", CUBE, "--chunks", 1, "--anchor-boxes", "-1,-1,-1,2,0.1,2", "-o", OUT).anchors, 1);
  refused(1, /house.gltf: no node "widow"; did you mean "window"/, "fracture", HOUSE, "--nodes", "widow", "-o", OUT);
});

test("rules give a stone house glass windows", async () => {
  write("config/inside.tga", RED_PIXEL);
  const config = write("config/house.json", {
    chunks: 10,
    material: "granite",
    materials: { granite: { base: "stone", density: 2700, interior_texture: "inside.tga" } },
    rules: [
      { source_material: "pane", material: "glass", chunk_size: 0.25 },
      { node: "window", strength: 0.5, interior_color: [0, 1, 0] },
    ],
  });
  const { path, report: result, chunks } = await fracture(HOUSE, "--config", config);
  close(result.mass, 2 * 2700 + 0.02 * 2500, 1e-5);
  close(chunks.filter((chunk) => chunk.centre[1] > 1).length, 2 / 0.25 ** 2, 0.1);
  assert.ok(result.contacts > 0);
  const { materials, extensions } = jsonOf(path);
  const looks = materials
    .filter(({ name }) => name === "interior")
    .map(({ pbrMetallicRoughness: look }) => [look.baseColorFactor, look.baseColorTexture.index]);
  assert.deepEqual(looks, [
    [[1, 1, 1, 1], 0],
    [[0, 1, 0, 1], 1],
  ]);
  assert.deepEqual(
    extensions.SUNDER_breakable.materials.map((m) => [m.name, m.tensileStrength]),
    [
      ["granite", 1e6],
      ["glass", 20e6],
    ],
  );
});

test("a preset is found beside a custom material whose name differs only in case", async () => {
  const config = write("config/case.json", { chunks: 4, material: "wood", materials: { Wood: { base: "stone" } } });
  const { path } = await fracture(HOUSE, "--config", config);
  assert.equal(jsonOf(path).extensions.SUNDER_breakable.materials[0].name, "wood");
});

test("a wrong config is refused with its place", () => {
  const wrong = (pattern, config) =>
    refused(1, pattern, "fracture", HOUSE, "--config", write("wrong.json", config), "-o", OUT);
  wrong(/wrong.json: line 2/, '{\n"chunks" 5}');
  wrong(/wrong.json: rules: item 1: no setting "densty"; did you mean "density"/, {
    rules: [{ node: "wall", densty: 5 }],
  });
  wrong(/wrong.json: materials: mud: restitution: .*at most 1/, { materials: { mud: { restitution: 2 } } });
  wrong(/version 2/, { future: true, version: 2 });
  wrong(/no material "pain"; did you mean "pane"/, { rules: [{ source_material: "pain" }] });
});

test("bodies and colliders are written in either form, outside the scene", async () => {
  const plainWood = ["--chunks", 6, "--material", "wood", "--pattern", "uniform"];
  for (const [form, name] of [
    ["khr", "KHR_physics_rigid_bodies"],
    ["omi", "OMI_physics_body"],
  ]) {
    const { path, chunks } = await fracture(CUBE, "--colliders", form, ...plainWood);
    const { nodes, meshes, accessors, extensions } = jsonOf(path);
    chunks.forEach((chunk, i) => {
      close(nodes[i].extensions[name].motion.mass, 550 * chunk.volume, 1e-5);
      const child = nodes[nodes[i].children.at(-1)];
      const { geometry, shape } = child.extensions[name].collider;
      const mesh = form === "khr" ? geometry.mesh : extensions.OMI_physics_shape.shapes[shape].convex.mesh;
      const [hull, inside] = [meshes[mesh].primitives[0], meshes[i].primitives[1]].map(
        (part) => accessors[part.attributes.POSITION],
      );
      assert.equal(child.mesh, undefined);
      assert.ok(hull.count <= 32 && hull.min.every((low, k) => low <= inside.min[k] + 1e-5));
    });
  }
  assert.deepEqual(jsonOf((await fracture(CUBE, "--colliders", "none")).path).extensionsUsed, [
    "KHR_texture_transform",
    "SUNDER_breakable",
  ]);
});

test("the bond table is as documented", async () => {
  const { path } = await fracture(
    CUBE,
    "--sites",
    write("two.txt", "0.25 0.5 0.5\n0.75 0.5 0.5"),
    "--anchor",
    "bottom",
  );
  const { bonds } = jsonOf(path).extensions.SUNDER_breakable;
  const table = binaryOf(path, bonds.bufferView);
  const rows = Array.from({ length: bonds.count }, (_, i) => ({
    area: table.readDoubleLE(112 * i + 72),
    ends: [80, 84, 88].map((at) => table.readInt32LE(112 * i + at)),
  }));
  assert.deepEqual(
    rows.map((row) => row.ends),
    [
      [0, 1, 0],
      [0, -1, 3],
      [1, -1, 3],
    ],
  );
  close(
    sum(rows, (row) => row.area),
    2,
    1e-6,
  );
});

test("a blob holds the same chunks, and every verb reads it", async () => {
  const blob = temporary("house.sunder");
  const { chunks, triangles } = report("fracture", HOUSE, "-o", blob);
  report("convert", blob, "-o", OUT);
  await validate(OUT);
  for (const info of [report("info", blob), report("info", OUT)])
    assert.deepEqual(
      [info.chunks, info.triangles, info.materials.sort()],
      [chunks, triangles, ["default", "interior", "pane"]],
    );
  close((await fracture(blob, "--chunks", 10)).report.volume, 2.02, 0.01);
});
