import assert from "node:assert/strict";
import { test } from "node:test";
import { Character, CharacterAsset, merge, Part } from "sunder";
import * as THREE from "three";
import { at, column, meshOf, near, range, sum, volumeOf } from "./helpers.js";

function part(width, renderMaterial = 0) {
  const { geometry, skeleton } = column(width);
  const bones = skeleton.bones.map(({ name, position }, i) => ({
    name,
    rest: { translation: position },
    ...(i && { parent: i - 1 }),
  }));
  const joints = skeleton.boneInverses.map(({ elements }, bone) => ({ bone, inverseBind: elements }));
  const skin = { jointIndices: [geometry.attributes.skinIndex.array], weights: [geometry.attributes.skinWeight.array] };
  return Part.create(bones, [
    { mesh: { ...meshOf(geometry), renderMaterial }, joints, ...skin, name: `${width} wide` },
  ]);
}

function shownVolume(character) {
  const [{ mesh }] = character.layers();
  const indices = ({ firstIndex, indexCount }) => mesh.indices.subarray(firstIndex, firstIndex + indexCount);
  return sum(character.ranges().map((one) => volumeOf({ ...mesh, indices: indices(one) })));
}

test("a merge has a section for each material, and skins as its bones say", () => {
  const merged = Part.load(merge([part(0.4), part(0.2, 1), part(0.1)]).save());
  const { sections, mesh } = merged.read();
  assert.deepEqual(
    sections.map((section) => section.renderMaterial),
    [0, 1],
  );
  const doubled = range(3).flatMap((i) => new THREE.Matrix4().makeScale(2, 2, 2).setPosition(0, 2 * i, 0).elements);
  near(volumeOf({ ...mesh, positions: merged.skin(doubled).positions }), 8 * 3 * (0.16 + 0.04 + 0.01));
});

test("covered triangles are found and left out", () => {
  const dressed = merge([part(0.38), part(0.4, 1)]);
  const removed = dressed.findCovered(0.05);
  const left = merge([{ part: dressed, removed }]).read().mesh.indices.length / 3;
  assert.ok(sum(removed) > removed.length / 4);
  assert.equal(left, removed.length - sum(removed));
});

test("a lower layer hides nothing of a higher one", () => {
  const parts = [part(0.38), part(0.4, 1)];
  const count = parts[0].read().mesh.indices.length / 3;
  const innerLeft = (order) => {
    const items = parts.map((one, i) => ({ part: one, layers: range(count).fill(order[i]) }));
    const { sections } = merge(items, { hideCovered: true }).read();
    return (sections.find(({ renderMaterial }) => renderMaterial === 0)?.indexCount ?? 0) / 3;
  };
  assert.ok(innerLeft([1, 2]) < count / 2);
  assert.equal(innerLeft([2, 1]), count);
  assert.throws(() => merge([{ part: parts[0], layers: [1] }]), /layers has 1 numbers/);
});

const asset = CharacterAsset.create(part(0.4));

test("a severed limb and its stump are closed, and add up to the body", () => {
  const character = new Character(CharacterAsset.load(asset.save()));
  assert.deepEqual([character.sever("high", { linear: at(3, 0, 0) }), character.sever("high")], [true, false]);
  const [{ kind, limb }, ...others] = character.takeEvents();
  assert.deepEqual([kind, others, character.isGone("high"), character.isGone("middle")], ["severed", [], true, false]);
  near(volumeOf(limb.mesh), 0.16, 0.03);
  near(volumeOf(limb.mesh) + shownVolume(character), 0.48, 0.005);
  near(limb.velocity.x, 3);
  assert.throws(() => character.sever("hihg"), /hihg/);
});

test("limbs never run out, however many are made", () => {
  const character = new Character(asset);
  for (let i = 0; i < 300; i++) {
    character.reset();
    character.sever("middle");
    assert.ok(character.takeEvents()[0].limb);
  }
});

test("a slice is in the world's space, and a snapshot keeps it", () => {
  const [character, twin] = [new Character(asset), new Character(asset)];
  character.setPose({ transform: { position: at(0, 10, 0) } });
  assert.ok(character.slice({ point: at(0, 12.3, 0), normal: at(0, 1, 0) }));
  near(character.takeEvents()[0].limb.transform.position.y, 12.65, 0.01);
  twin.restore(character.save());
  near(shownVolume(twin), 0.16 * 2.3);
});

test("hits wear a bone down, wounds are listed, and notifies fire", () => {
  const notifies = [{ clip: "die", time: 0.5, bone: "high", kind: "sever" }];
  const character = new Character(CharacterAsset.create(part(0.4), { notifies }));
  const ray = { point: at(2, 1.5, 0), reach: at(-4, 0, 0) };
  assert.deepEqual([character.hit({ ...ray, amount: 30 }), character.health("middle")], ["middle", 70]);
  assert.equal(character.hit({ ...ray, point: at(2, 9, 0), amount: 30 }), null);
  character.setLevel("high", 1);
  character.degrade("high");
  assert.equal(character.level("high"), 2);
  assert.ok(character.wound({ ...ray, point: at(2, 0.5, 0) }));
  assert.equal(character.wounds().length, 2 * 40);
  assert.deepEqual([character.play({ clip: "die", from: 0, to: 1, duration: 1 }), character.isGone("high")], [1, true]);
});
