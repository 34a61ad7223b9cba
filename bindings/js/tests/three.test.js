import assert from "node:assert/strict";
import { test } from "node:test";
import { fracture } from "sunder";
import { Destructible, Figure, mergeSkinned, shatter } from "sunder/three";
import * as THREE from "three";
import { at, box, column, drawn, near, range, sum } from "./helpers.js";

const material = (name) => new THREE.MeshStandardMaterial({ name });
const UP = at(0, 1, 0);

test("a jointed limb bends with its bones", () => {
  const figure = new Figure(column(), { jointed: true });
  assert.ok(figure.character.sever("middle"));
  const [{ jointed, mass }] = figure.update(0);
  assert.deepEqual(
    jointed.constraints.map(({ bodies }) => [...bodies]),
    [[0, 1]],
  );
  near(sum(jointed.bodies.map((body) => body.mass)) / mass, 1, 1e-4);
  near(drawn(jointed).bounds.max.y, 3, 1e-4);
  // The top metre turns about its joint at 2 m, from +Y to -X.
  jointed.bodies[1].bone.rotateZ(Math.PI / 2);
  near(drawn(jointed).bounds.min.x, -1, 1e-4);
  figure.dispose();
});

test("a figure on two legs is told when it loses one", () => {
  const bones = [at(0, 1, 0), at(0.2, 0, 0), at(-0.2, 0, 0)].map((position, i) => {
    const bone = Object.assign(new THREE.Bone(), { name: ["hips", "left", "right"][i] });
    bone.position.copy(position);
    const size = i ? 0.2 : 0.6;
    return bone.add(new THREE.Mesh(new THREE.BoxGeometry(size, 1, size).translate(0, i ? -0.5 : 0.5, 0), material("")));
  });
  const model = column(0.1);
  model.geometry.scale(1, 0.1, 1).translate(0, 1.2, 0);
  model.clear().add(bones[0].add(bones[1], bones[2])).updateMatrixWorld(true);
  model.geometry.attributes.skinIndex.array.fill(0);
  model.bind(new THREE.Skeleton(bones));
  const figure = new Figure(model);
  let falls = 0;
  figure.onCannotStand = () => falls++;
  assert.ok(figure.character.canStand && figure.character.sever("left"));
  figure.update(0);
  assert.ok(falls === 1 && !figure.character.canStand);
  figure.dispose();
});

test("pieces fill a mirrored, scaled and moved model, and keep its materials", () => {
  const [looks, interior] = [range(6).map(() => material("")), material("")];
  const model = new THREE.Group().add(new THREE.Mesh(new THREE.BoxGeometry(), looks).translateY(2));
  model.scale.set(-2, 1, 3);
  const pieces = shatter(model, { chunkCount: 20, interior });
  near(sum(pieces.map((piece) => drawn(piece).volume)), 6);
  const bounds = pieces.reduce((all, piece) => all.union(drawn(piece).bounds), new THREE.Box3());
  near(bounds.min.distanceTo(at(-1, 1.5, -1.5)) + bounds.max.distanceTo(at(1, 2.5, 1.5)), 0);
  assert.deepEqual(new Set(pieces.flatMap((piece) => piece.material)), new Set([...looks, interior]));
});

test("instances, quantised attributes and poses count, and hidden meshes do not", () => {
  const geometry = new THREE.BoxGeometry(2, 2, 2);
  const packed = new THREE.InterleavedBuffer(
    Int16Array.from(geometry.attributes.position.array, (x) => 32767 * x),
    3,
  );
  geometry.setAttribute("position", new THREE.InterleavedBufferAttribute(packed, 3, 0, true));
  const [cubes, posed] = [new THREE.InstancedMesh(geometry, material(""), 2), column().translateZ(5)];
  cubes.setMatrixAt(1, new THREE.Matrix4().makeTranslation(4, 0, 0));
  posed.skeleton.bones[0].scale.setScalar(2);
  const hidden = Object.assign(new THREE.Mesh(geometry).translateX(-9), { visible: false });
  const pieces = shatter(new THREE.Group().add(cubes, posed, hidden));
  near(sum(pieces.map((piece) => drawn(piece).volume)), 16 + 8 * 0.48, 0.001);
});

test("an island is cut where it has moved to, and its parts stay there", () => {
  const source = new THREE.Mesh(new THREE.BoxGeometry(1, 4, 1)).translateY(2);
  const pillar = new Destructible(source, { chunkCount: 12, anchors: ["bottom"] });
  pillar.slice({ point: at(0, 1, 0), normal: UP });
  const { added, changed } = pillar.update();
  assert.deepEqual(
    [...added, ...changed].map((island) => island.anchored),
    [false, true],
  );
  near(drawn(changed[0]).volume, 1);
  added[0].rotateZ(Math.PI / 2).position.set(10, 0, 0);
  pillar.slice({ point: at(11, 0, 0), normal: at(1, 0, 0) });
  const [end] = pillar.update().added;
  near(drawn(end).bounds.min.distanceTo(at(11, -0.5, -0.5)), 0);
  near(drawn(added[0]).volume, 2.5);
  pillar.removeIsland(end);
  assert.equal(pillar.children.length, 2);
});

test("a baked model stands and takes damage where its source does, until it is disposed of", () => {
  const breakable = fracture(box(4, 3, 0.5), { anchors: ["bottom"] });
  const source = new THREE.Mesh(new THREE.BoxGeometry()).translateX(20);
  source.scale.setScalar(0.1);
  assert.throws(() => new Destructible(source, { breakable, anchors: ["top"] }), /no option "anchors"/);
  const wall = new Destructible(source, { breakable });
  wall.damage({ point: at(20, 0.15, 0), radius: 0.1 });
  assert.ok(wall.update().added.length > 3);
  wall.dispose();
  assert.throws(() => wall.damage({ radius: 1 }), /dispose|freed/);
});

test("common mistakes are named", () => {
  const mesh = new THREE.Mesh(new THREE.BoxGeometry());
  assert.throws(() => shatter({ scene: mesh }), /Object3D/);
  assert.throws(() => shatter(mesh, 50), /chunkCount/);
  assert.throws(() => shatter(mesh, { interior: 0xff0000 }), /Material/);
  assert.throws(() => mergeSkinned(mesh, mesh), /array/);
});

test("a blast leaves as much drawn as there was, in a baked model with materials by name", () => {
  const breakable = fracture(
    { ...box(4, 3, 0.5), renderMaterial: 9, renderMaterialName: "brick" },
    { anchors: ["bottom"] },
  );
  const looks = [material("slate"), material("brick")];
  const wall = new Destructible(new THREE.Mesh(new THREE.BoxGeometry(), looks), { breakable });
  assert.deepEqual(
    looks.map((look) => wall.children[0].material.includes(look)),
    [false, true],
  );
  wall.damage({ point: at(0, 1.5, 0), radius: 1 });
  assert.ok(wall.update().added.length > 3);
  near(sum(wall.children.map((island) => drawn(island).volume)), 6, 0.001);
});

test("a merged mesh is drawn where three.js draws its sources, morphs too", () => {
  const models = [column(0.4), column(0.2)];
  const { geometry } = models[1];
  geometry.morphAttributes.position = [geometry.clone().scale(3, 1, 1).attributes.position];
  models[1].updateMorphTargets();
  const merged = mergeSkinned(models);
  for (const model of models) model.translateX(2).skeleton.bones[1].rotateZ(0.7);
  merged.morphTargetInfluences[0] = models[1].morphTargetInfluences[0] = 0.5;
  const expected = models.flatMap((model) => drawn(model).points);
  assert.equal(merged.geometry.groups.length, 2);
  assert.equal(drawn(merged).points.length, expected.length);
  drawn(merged).points.forEach((point, i) => near(point.distanceTo(expected[i]), 0));
});

test("a figure shows a wound that is left to a shader, and its stump ignores the lost bone", () => {
  const model = column();
  const figure = new Figure(model);
  const whole = drawn(figure).volume;
  assert.ok(figure.character.wound({ point: at(0.2, 0.5, 0), radii: at(0.1, 0.1, 0.1) }));
  figure.update(0);
  near(whole - drawn(figure).volume, ((2 * Math.PI) / 3) * 0.1 ** 3, 1e-4);
  const lost = model.skeleton.bones.at(-1);
  figure.character.sever(lost.name);
  figure.update(0);
  const { max } = drawn(figure).bounds;
  lost.translateY(5);
  model.updateMatrixWorld();
  near(drawn(figure).bounds.max.y, max.y);
  figure.dispose();
});

test("a hit shows at once: in a copy of the material, or carved if that is asked for", () => {
  for (const carvesHits of [false, true]) {
    const model = column();
    const figure = new Figure(model, { carvesHits });
    const whole = drawn(figure).volume;
    figure.character.hit({ point: at(2, 0.5, 0), reach: at(-2, 0, 0), amount: 1, woundRadius: 0.05 });
    figure.update(0);
    near(whole - drawn(figure).volume, carvesHits ? ((2 * Math.PI) / 3) * 0.05 ** 3 : 0, 2e-5);
    const shader = { ...THREE.ShaderLib.standard, uniforms: {} };
    figure.material[0].onBeforeCompile(shader);
    assert.equal(shader.uniforms.sunder_wound_count?.value, carvesHits ? undefined : 1);
    figure.character.reset();
    figure.update(0);
    assert.deepEqual(figure.material, [model.material]);
    figure.dispose();
  }
});

test("a figure follows its scaled model, and is cut in its pose", () => {
  const model = column();
  model.scale.setScalar(0.5);
  const figure = new Figure(model);
  model.translateX(4).skeleton.bones[0].rotateZ(-Math.PI / 2);
  figure.update(0);
  assert.ok(figure.character.slice({ point: at(5.2, 0, 0), normal: at(1, 0, 0) }));
  const [limb] = figure.update(0);
  near(drawn(limb).volume, 0.04 * 0.3);
  near(limb.position.distanceTo(at(5.35, 0, 0)), 0, 0.01);
  assert.ok(limb.hulls[0].length >= 12 && limb.hulls[0].every((value) => Math.abs(value) < 0.16));
  model.updateMatrixWorld();
  // The bone stands out of the cut, by less than the column's half width.
  near(drawn(figure).bounds.max.x, 5.25, 0.04);
  figure.character.reset();
  figure.update(0);
  near(drawn(figure).bounds.max.x, 5.5);
  figure.dispose();
  assert.ok(model.layers.isEnabled(0));
});

test("a shader wound is carved into the limb that it leaves with", () => {
  const volumes = [0, 0.04].map((radius) => {
    const figure = new Figure(column());
    if (radius) assert.ok(figure.character.wound({ point: at(0.2, 2.7, 0), radii: at(radius, radius, radius) }));
    figure.character.slice({ point: at(0, 2.4, 0), normal: at(0, 1, 0) });
    const [limb] = figure.update(0);
    figure.dispose();
    return drawn(limb).volume;
  });
  near((volumes[0] - volumes[1]) / ((2 / 3) * Math.PI * 0.04 ** 3), 1, 0.25);
});

test("a stump has textured muscle and bone, or a machine's, and takes a texture of the user's", () => {
  const interiorTexture = new THREE.Texture();
  const [flesh, machine, own] = [{}, { interior: "machine" }, { interiorTexture }].map((options) => {
    const figure = new Figure(column(), options);
    figure.character.slice({ point: at(0, 2.4, 0), normal: at(0, 1, 0) });
    const [limb] = figure.update(0);
    figure.dispose();
    assert.ok(limb.geometry.attributes.color.array.some((value) => value < 0.5));
    return limb.material.slice(-2);
  });
  assert.ok([...flesh, ...machine].every(({ map, normalMap, vertexColors }) => map && normalMap && vertexColors));
  assert.ok(flesh[0].map !== flesh[1].map && machine[1].metalness > flesh[1].metalness);
  assert.equal(own[0].map, interiorTexture);
});

test("a wound knows the clothes and the armour that are painted on a figure", () => {
  const texture = (...bytes) => new THREE.DataTexture(Uint8Array.of(...bytes, 255), 1, 1);
  const skin = texture(232, 184, 152);
  const coverings = [
    { map: skin },
    { map: texture(40, 72, 160) },
    { map: skin, metalness: 1, metalnessMap: texture(0, 0, 255) },
  ].map((look) => {
    // A trunk of 3 m, with a head and two hands on its top bone.
    const model = column(0.4, new THREE.MeshStandardMaterial(look));
    const top = model.skeleton.bones.at(-1);
    for (const [name, x, y] of [
      ["head", 0, 1],
      ["hand.l", 0.7, 0.3],
      ["hand.r", -0.7, 0.3],
    ]) {
      const bone = Object.assign(new THREE.Bone(), { name });
      bone.position.set(x / 3, y, 0);
      const geometry = new THREE.BoxGeometry(x ? 0.9 : 0.5, 0.5, 0.4).translate((2 * x) / 3, x ? 0 : 0.25, 0);
      top.add(bone.add(new THREE.Mesh(geometry, new THREE.MeshStandardMaterial({ map: skin }))));
    }
    model.updateMatrixWorld(true);
    model.bind(new THREE.Skeleton([...model.skeleton.bones, ...top.children]));
    const figure = new Figure(model);
    assert.ok(figure.character.wound({ point: at(0, 1.5, 1), reach: at(0, 0, -1), carves: false }));
    // The kind is the last float but one of a wound.
    const kind = figure.character.wounds().at(-2);
    figure.dispose();
    return kind;
  });
  assert.deepEqual(coverings, [0, 2, 3]);
});
