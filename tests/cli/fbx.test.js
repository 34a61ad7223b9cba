// FBX scenes, against the format's own formulas worked with three.js's matrices.
import assert from "node:assert/strict";
import test from "node:test";
import { Euler, Matrix4, Vector3 } from "three";
import { doubles, Fbx } from "./fbx_files.js";
import { close, CUBE, jsonOf, refused, report, run, signedVolume, sum, temporary, validate, write } from "./support.js";
import { countUnmatched, open, posedTriangles } from "./three.js";

const product = (...matrices) => matrices.reduce((total, next) => total.multiply(next), new Matrix4());
const inverse = (matrix) => matrix.clone().invert();
const move = (v = [0, 0, 0]) => new Matrix4().makeTranslation(...v);
const resize = (v = [1, 1, 1]) => new Matrix4().makeScale(...v);
// three.js names an order from its last turn to its first.
const ORDERS = ["ZYX", "YZX", "XZY", "ZXY", "YXZ", "XYZ"];
const turn = (degrees = [0, 0, 0], order = 0) =>
  new Matrix4().makeRotationFromEuler(new Euler(...degrees.map((angle) => (angle * Math.PI) / 180), ORDERS[order]));

const localMatrix = (p) =>
  product(
    ...[move(p["Lcl Translation"]), move(p.RotationOffset), move(p.RotationPivot), turn(p.PreRotation)],
    ...[turn(p["Lcl Rotation"], p.RotationOrder), inverse(turn(p.PostRotation)), inverse(move(p.RotationPivot))],
    ...[move(p.ScalingOffset), move(p.ScalingPivot), resize(p["Lcl Scaling"]), inverse(move(p.ScalingPivot))],
  );
const geometricMatrix = (p) =>
  product(move(p.GeometricTranslation), turn(p.GeometricRotation), resize(p.GeometricScaling));

/** The cube's corners, each moved by a matrix or by the one that a function gives for it. */
const cubeAt = (matrix) =>
  Array.from({ length: 8 }, (_, i) =>
    new Vector3(...CUBE.positions.slice(3 * i, 3 * i + 3))
      .applyMatrix4(matrix.isMatrix4 ? matrix : matrix(i))
      .toArray(),
  );
const isTop = (corner) => CUBE.positions[3 * corner + 1] === 1;

function seeded(seed) {
  const next = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  return (low, high) => [0, 1, 2].map(() => low + (high - low) * next());
}

const randomTransform = (random, RotationOrder) => ({
  RotationOrder,
  ...Object.fromEntries([
    ...[
      "Lcl Translation",
      "RotationOffset",
      "RotationPivot",
      "ScalingOffset",
      "ScalingPivot",
      "GeometricTranslation",
    ].map((name) => [name, random(-2, 2)]),
    ...["Lcl Rotation", "PreRotation", "PostRotation", "GeometricRotation"].map((name) => [name, random(-180, 180)]),
    ...["Lcl Scaling", "GeometricScaling"].map((name) => [name, random(0.5, 2)]),
  ]),
});

/** Converts the scene as text and as binary, and asserts that both give the same valid file. */
async function convert(fbx) {
  const [text, binary] = [fbx.text(), fbx.binary()].map((contents, i) => {
    assert.deepEqual(report("convert", write("scene.fbx", contents), "-o", temporary(`${i}.glb`)).warnings, []);
    return temporary(`${i}.glb`);
  });
  assert.deepEqual(jsonOf(text), jsonOf(binary));
  await validate(binary);
  return { json: jsonOf(binary), gltf: await open(binary), path: binary };
}

/** Asserts where the corners are at a time of the first clip, or without a time at rest. */
function assertCorners({ gltf }, corners, time) {
  const triangles = posedTriangles(gltf, time === undefined ? undefined : gltf.animations[0], time);
  const unmatched = [countUnmatched([corners], triangles, 2e-4), countUnmatched(triangles, [corners], 2e-4)];
  assert.deepEqual(unmatched, [0, 0], `at ${time ?? "rest"}`);
}

const ramps = (from, to) =>
  Object.fromEntries(["X", "Y", "Z"].map((axis, k) => [axis, [0, 1].map((time) => [time, time ? to[k] : from[k]])]));
const mix = (from, to, share) => from.map((value, k) => value + share * (to[k] - value));

test("pivots, offsets and extra rotations are right in every order, at rest and in a clip", async () => {
  for (let order = 0; order < 6; order++) {
    const random = seeded(1000 + order);
    const [outer, inner, goal] = [order, 5 - order, order].map((each) => randomTransform(random, each));
    const fbx = new Fbx();
    const parent = fbx.model("parent", outer);
    // Both use one geometry, each with a geometric transform that its child does not take on.
    fbx.connect(fbx.cube(parent), fbx.model("child", inner, parent));
    const layer = fbx.layer(fbx.stack("move", 0, 1));
    const animated = ["Lcl Translation", "Lcl Rotation", "Lcl Scaling"];
    for (const name of animated) fbx.animate(layer, parent, name, ramps(outer[name], goal[name]));
    const result = await convert(fbx);
    assert.equal(result.json.nodes.length, 3);
    for (const time of [undefined, 0.3, 1]) {
      const now = Object.fromEntries(animated.map((name) => [name, mix(outer[name], goal[name], time ?? 0)]));
      const above = localMatrix({ ...outer, ...now });
      const places = [geometricMatrix(outer), product(localMatrix(inner), geometricMatrix(inner))];
      assertCorners(
        result,
        places.flatMap((place) => cubeAt(product(above, place))),
        time,
      );
    }
  }
});

test("without RotationActive, the order and the extra rotations do not count", async () => {
  const fbx = new Fbx();
  const plain = { "Lcl Rotation": [10, 20, 30] };
  fbx.cube(fbx.model("box", { ...plain, RotationActive: 0, RotationOrder: 4, PreRotation: [0, 45, 0] }));
  assertCorners(await convert(fbx), cubeAt(localMatrix(plain)));
});

test("a mirroring geometric transform leaves the faces outwards", async () => {
  const fbx = new Fbx();
  fbx.cube(fbx.model("box", { GeometricScaling: [-2, 1, 1] }));
  close(sum(posedTriangles((await convert(fbx)).gltf), signedVolume), 2, 1e-6);
});

test("a parent's scale is inherited as each child asks, with an extra node only for a shear", async () => {
  const own = { "Lcl Translation": [1, 2, 3], "Lcl Rotation": [20, 30, 40], "Lcl Scaling": [1, 2, 0.5] };
  for (const goal of [
    [3, 3, 3],
    [2, 5, 0.5],
  ]) {
    for (const InheritType of [0, 1, 2]) {
      const fbx = new Fbx();
      const parent = fbx.model("parent", { "Lcl Scaling": [2, 2, 2], "Lcl Rotation": [0, 0, 50] });
      fbx.cube(fbx.model("child", { ...own, InheritType }, parent));
      fbx.animate(fbx.layer(fbx.stack("grow", 0, 1)), parent, "Lcl Scaling", ramps([2, 2, 2], goal));
      const result = await convert(fbx);
      assert.equal(result.json.nodes.length, InheritType !== 1 && goal[0] !== goal[1] ? 4 : 3);
      for (const time of [undefined, 0.5, 1]) {
        const size = mix([2, 2, 2], goal, time ?? 0);
        const rotation = turn(own["Lcl Rotation"]);
        const between = [[rotation, resize(size)], [resize(size), rotation], [rotation]][InheritType];
        const origin = move(own["Lcl Translation"].map((value, k) => value * size[k]));
        assertCorners(result, cubeAt(product(turn([0, 0, 50]), origin, ...between, resize(own["Lcl Scaling"]))), time);
      }
    }
  }
});

test("a skin has its geometric transform, bones may share a name, and loose vertices stay with the mesh", async () => {
  const random = seeded(7);
  const [body, first, second] = [0, 1, 2].map((order) => randomTransform(random, order));
  const fbx = new Fbx();
  const model = fbx.model("body", body);
  const bones = [first, second].map((values) => fbx.model("bone", values, 0n, "LimbNode"));
  const binds = [move([1, 0, 0]), turn([0, 30, 0])];
  const weights = [
    [1, 1, 1, 0, 0, 0, 0, 0],
    [0, 0, 0, 1, 1, 1, 0, 0],
  ];
  const geometry = fbx.cube(model, { slots: [1, 0, 1, 1, 0, 0], uvSets: [] });
  fbx.skin(
    geometry,
    bones.map((bone, i) => [bone, binds[i].elements, weights[i]]),
  );
  fbx.animate(fbx.layer(fbx.stack("lift", 0, 1)), bones[1], "Lcl Translation", {
    Y: [
      [0, 0],
      [1, 4],
    ],
  });
  const result = await convert(fbx);
  // The corners of each material's faces are joined.
  assert.ok(report("info", result.path).vertices <= 16);
  const lifted = { ...second, "Lcl Translation": second["Lcl Translation"].map((value, k) => (k === 1 ? 2 : value)) };
  for (const [time, moved] of [
    [undefined, second],
    [0.5, lifted],
  ]) {
    const carriers = [product(localMatrix(first), binds[0]), product(localMatrix(moved), binds[1]), localMatrix(body)];
    assertCorners(
      result,
      cubeAt((corner) => product(carriers[Math.floor(corner / 3)], geometricMatrix(body))),
      time,
    );
  }
});

const topMoved = (offset) => cubeAt((corner) => move(isTop(corner) ? offset : undefined));

test("a shape has its default weight, and a clip takes it through its in-betweens", async () => {
  const fbx = new Fbx();
  const geometry = fbx.cube(fbx.model("box"), { slots: [0, 1, 0, 1, 0, 1] });
  const channel = fbx.channel(
    geometry,
    "lean",
    10,
    [
      [0, 1, 0],
      [2, 0, 0],
    ],
    [40, 100],
  );
  fbx.animate(fbx.layer(fbx.stack("lean", 0, 1)), channel, "DeformPercent", {
    DeformPercent: [
      [0, 0],
      [1, 100],
    ],
  });
  const result = await convert(fbx);
  assert.equal(result.json.meshes[0].extras.targetNames.length, 2);
  assertCorners(result, topMoved([0, 0.25, 0]));
  assertCorners(result, topMoved([0, 1, 0]), 0.4);
  assertCorners(result, topMoved([1, 0.5, 0]), 0.7);
});

test("Blender's masks of shapes, and the shapes of FBX 2011, are read", async () => {
  const blender = new Fbx("Blender (stable FBX IO)");
  blender.channel(blender.cube(blender.model("box")), "up", 100, [[0, 1, 0]], [50, 50, 50, 50]);
  assertCorners(await convert(blender), topMoved([0, 0.5, 0]));
  const old = new Fbx();
  const geometry = old.cube(old.model("box"), {
    values: { up: 30 },
    children: [["Shape", ["up"], Fbx.topShape([0, 1, 0])]],
  });
  old.animate(old.layer(old.stack("up", 0, 1)), geometry, "up", {
    up: [
      [0, 0],
      [1, 100],
    ],
  });
  const result = await convert(old);
  assertCorners(result, topMoved([0, 0.3, 0]));
  assertCorners(result, topMoved([0, 0.8, 0]), 0.8);
});

test("a curve keeps its tangents, its steps and its cycles", async () => {
  const repeats = (letter) => ({
    children: [["Post-Extrapolation", [], [["Type", [{ int: letter.charCodeAt(0) }], []]]]],
  });
  for (const [options, expected] of [
    // Slopes of 0 and 3 from (0, 0) to (1, 1) give t^3.
    [
      { flags: 0x408, data: [0, 3, 0, 0] },
      { 0.5: 0.125, 0.8: 0.512, 1.5: 1 },
    ],
    [{ flags: 0x2 }, { 0.99: 0, 1: 1 }],
    [repeats("R"), { 1.2: 0.2 }],
    [repeats("M"), { 1.2: 0.8 }],
    [repeats("A"), { 1.2: 1.2 }],
    [repeats("K"), { 2: 2 }],
  ]) {
    const fbx = new Fbx();
    const box = fbx.model("box", { "Lcl Translation": [0, 5, 0] });
    fbx.cube(box);
    // The clip starts a second into the file's time.
    fbx.animate(
      fbx.layer(fbx.stack("slide", 1, 3)),
      box,
      "Lcl Translation",
      {
        X: [
          [1, 0],
          [2, 1],
        ],
      },
      options,
    );
    const result = await convert(fbx);
    for (const [time, x] of Object.entries(expected)) assertCorners(result, cubeAt(move([x, 5, 0])), Number(time));
  }
});

test("layers add by their weights, and a muted one does nothing", async () => {
  const fbx = new Fbx();
  const [box, stack] = [fbx.model("box"), fbx.stack("layered", 0, 1)];
  fbx.cube(box);
  for (const [values, translation, rotation] of [
    [{}, [2, 0, 0], [0, 0, 90]],
    [{ Weight: 50 }, [0, 4, 0], [80, 0, 0]],
    [{ Mute: 1 }, [9, 9, 9], [9, 9, 9]],
  ]) {
    const layer = fbx.layer(stack, values);
    fbx.animate(layer, box, "Lcl Translation", ramps([0, 0, 0], translation));
    fbx.animate(layer, box, "Lcl Rotation", ramps([0, 0, 0], rotation));
  }
  assertCorners(await convert(fbx), cubeAt(product(move([2, 2, 0]), turn([0, 0, 90]), turn([40, 0, 0]))), 1);
});

test("hidden meshes and the lower levels of an LOD group are left out", () => {
  const fbx = new Fbx();
  let count = 0;
  const box = (name, values = {}, parent = 0n) => {
    // Each is twice the one before, so that the volume tells which are there.
    const model = fbx.model(
      name,
      { ...values, GeometricTranslation: [3 * count, 0, 0], GeometricScaling: [1, 2 ** count++, 1] },
      parent,
    );
    fbx.cube(model);
    return model;
  };
  const hidden = box("hidden", { Visibility: 0 });
  box("below hidden", {}, hidden);
  box("own visibility", { "Visibility Inheritance": 0 }, hidden);
  box("below unshown", {}, box("unshown", { Show: 0 }));
  fbx.connect(box("layered"), fbx.add("CollectionExclusive", "guides", "DisplayLayer", { Show: 0 }));
  const group = fbx.model("rock", {}, 0n, "LodGroup");
  box("fine", { Visibility: 0 }, group);
  box("coarse", {}, group);
  close(report("info", write("hidden.fbx", fbx.binary())).volume, 4 + 16 + 64, 1e-6);
});

test("an object that Blender hides does not hide its children", () => {
  const fbx = new Fbx("Blender");
  fbx.cube(fbx.model("child", {}, fbx.model("parent", { Visibility: 0 })));
  fbx.cube(fbx.model("other"));
  assert.equal(report("info", write("hidden.fbx", fbx.text())).triangles, 24);
});

test("a mesh of only points is not called damaged", () => {
  const fbx = new Fbx();
  fbx.cube(fbx.model("box"));
  fbx.connect(fbx.add("Geometry", "", "Mesh", {}, [doubles("Vertices", [0, 0, 0, 1, 1, 1])]), fbx.model("guide"));
  const { triangles, warnings } = report("info", write("points.fbx", fbx.text()));
  assert.deepEqual([triangles, warnings], [12, []]);
});

test("a binary record need not say where it ends", () => {
  const fbx = new Fbx();
  fbx.cube(fbx.model("box"));
  const file = fbx.binary();
  for (const name of ["Creator", "Vertices"]) file.writeUInt32LE(0, file.indexOf(name) - 13);
  assert.equal(report("info", write("open.fbx", file)).triangles, 12);
});

test("an old version is named, with what to do", () => {
  const fbx = new Fbx();
  fbx.cube(fbx.model("box"));
  for (const contents of [fbx.text(6100), fbx.binary(6100), "; FBX 6.1.0 project file\nObjects: {\n}\n"])
    refused(1, /old.fbx: it is FBX version 6.1, which is too old; export it again/, "info", write("old.fbx", contents));
});

test("a scene with numbers changed at random is read or refused, and never crashes the reader", () => {
  const fbx = new Fbx();
  const [box, bone] = [fbx.model("box"), fbx.model("bone", { InheritType: 2 })];
  const geometry = fbx.cube(box, { slots: [0, 1, 0, 1, 0, 1] });
  fbx.skin(geometry, [[bone, move().elements, Array(8).fill(1)]]);
  fbx.channel(
    geometry,
    "up",
    50,
    [
      [0, 1, 0],
      [1, 0, 0],
    ],
    [50, 100],
  );
  fbx.animate(fbx.layer(fbx.stack("turn", 0, 1)), bone, "Lcl Rotation", ramps([0, 0, 0], [9, 9, 9]), {
    flags: 0x3000108,
  });
  const random = seeded(11);
  const WORDS = ["0", "-1", "7", "1e30", "-1e300", "nan"];
  for (let round = 0; round < 40; round++) {
    const text = fbx.text().replace(/(?<=[ ,])[\d.-]+(?=[,\n])/g, (word) => {
      const [chance, choice] = random(0, 1);
      return chance < 0.008 ? WORDS[Math.floor(choice * WORDS.length)] : word;
    });
    const { status, stderr } = run("info", write("changed.fbx", text));
    assert.ok(status === 0 || (status === 1 && !/crashed|did not finish|out of memory/.test(stderr)), stderr);
  }
});
