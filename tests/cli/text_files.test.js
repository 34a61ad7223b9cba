// Text files that are whole though they look odd, and tables of sites.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { OBJ } from "./samples.js";
import { refused, report, temporary, write } from "./support.js";

test("an OBJ is cut off only if its last line is unfinished", () => {
  const points = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 1\n";
  for (const faces of ["f 1// 2// 3//\n", "f 1// 2// 3//", "f 1/ 2/ 3/", "f 1 2 3\nf 1 2\n", "f 1 2 3\nf\r\n"])
    assert.equal(report("info", write("whole.obj", points + faces)).triangles, 1, faces);
  for (const faces of ["f 1//1 2//1 3//", "f 1 2 3\nf 1 2", "v 1 2"])
    refused(1, /cut off/, "info", write("cut.obj", points + faces));
  refused(1, /points.obj: it has no faces\n/, "info", write("points.obj", points));
});

test("a PLY needs no last line break, but a corner that has lost a digit is noticed", () => {
  const count = 40;
  const points = Array.from({ length: count }, (_, i) => `${i >> 1} ${i & 1} 0\n`).join("");
  const strip = Array.from({ length: count - 2 }, (_, i) => `3 ${i + 2} ${i + 1} ${i}`);
  const ply = (faces) =>
    `ply\nformat ascii 1.0\nelement vertex ${count}\nproperty float x\nproperty float y\nproperty float z\n` +
    `element face ${faces.length}\nproperty list uchar int vertex_indices\nend_header\n${points}${faces.join("\n")}`;
  const endingWith = (face) => ply([...strip.filter((_, i) => i !== face), strip[face]]);
  assert.equal(report("info", write("whole.ply", endingWith(3))).triangles, count - 2);
  refused(1, /cut off/, "info", write("cut.ply", endingWith(30).slice(0, -1)));
});

test("a header may order the columns of sites, and have more", () => {
  const [model, output] = [write("cube.obj", OBJ), temporary("out.glb")];
  const bake = (text) => {
    report("fracture", model, "--sites", write("sites.csv", text), "-o", output);
    return readFileSync(output);
  };
  const plain = bake("0.25 0.5 0.125\n0.75 0.375 0.5\n");
  for (const text of [
    "z,y,x\n0.125,0.5,0.25\n0.5,0.375,0.75\n",
    'name,x,y,z,note\n"a, b",0.25,0.5,0.125,\nc,0.75,0.375,0.5,last\n',
    ",y,size,x,z\n0,0.5,,0.25,0.125\n1,0.375,2,0.75,0.5\n",
    "Wall\nId;Pos Z (m);Pos X (m);Pos Y (m)\n1;0,125;0,25;0,5\n2;0,5;0,75;0,375\n",
    "normal x\tX\tZ\tY\n1\t0.25\t0.125\t0.5\n\t0.75\t0.5\t0.375\n",
    "# id  z x y\n7 0.125  0.25 0.5\n8 0.5 0.75 0.375\n",
    "Sites in x y z order\n0.25 0.5 0.125\n0.75 0.375 0.5\n",
    "# x, y and z in metres\nx/y/z\n0.25 0.5 0.125\n0.75 0.375 0.5\n",
  ])
    assert.ok(plain.equals(bake(text)), text);
  for (const [text, pattern] of [
    ["id,x,y,z\n1,,2,3\n", /line 2: .*under each of x, y and z/],
    ["id,x,y,z\n1,0,5,0,5,0,5\n", /line 2: .*4 columns/],
    ["name,x,y,z\na,1,2,3\nTotal,1,2,3\n", /line 3: .*summary/],
    ["id z y x\n1 2 3\n", /line 2: /],
    ["x,y,z,x\n1,2,3,4\n", /line 1: .*once each/],
  ])
    refused(1, pattern, "fracture", model, "--sites", write("bad.csv", text), "-o", output);
});
