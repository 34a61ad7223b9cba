import assert from "node:assert/strict";
import { test } from "node:test";
import { interiorTextures, materialPreset } from "sunder";
import { Destructible, shatter } from "sunder/three";
import * as THREE from "three";
import { at, near } from "./helpers.js";

const beam = (look) => new THREE.Mesh(new THREE.BoxGeometry(2, 0.4, 0.4), look);

/** The material of a piece's cut faces, and the colour that they are drawn in. */
function insideOf({ geometry, material }) {
  const { start, materialIndex } = geometry.groups.find((group) => material[group.materialIndex].normalMap);
  const color = new THREE.Color().fromBufferAttribute(geometry.attributes.color, geometry.index.getX(start));
  return { look: material[materialIndex], color: color.multiply(material[materialIndex].color) };
}

test("insides have their preset's textures, dark under dark oak and pale under paint", () => {
  const wood = materialPreset("wood");
  const textured = (...pixel) => {
    const map = new THREE.DataTexture(Uint8Array.of(...pixel, 255), 1, 1);
    return insideOf(shatter(beam(new THREE.MeshStandardMaterial({ map })), { chunkCount: 4, materials: [wood] })[0]);
  };
  const [oak, painted] = [textured(70, 48, 30), textured(20, 60, 200)];
  assert.ok(oak.color.r < 0.3 * wood.interiorColor[0] && oak.color.r > oak.color.b);
  painted.color.toArray().forEach((value, k) => near(value, wood.interiorColor[k]));
  assert.deepEqual(oak.look.map.image.data, interiorTextures("wood").colors);
  assert.throws(() => interiorTextures("cheese"), /no kind/);
});

test("each material may have an interior of its own", () => {
  const own = new THREE.MeshBasicMaterial();
  const model = new THREE.Group().add(beam(), beam().translateY(1));
  const materials = [materialPreset("stone"), materialPreset("stone")];
  const pieces = shatter(model, {
    chunkCount: 8,
    materials,
    materialOf: (mesh) => mesh.position.y,
    interior: [undefined, own],
  });
  for (const piece of pieces) assert.equal(piece.material.includes(own), piece.position.y > 0.5);
});

test("a worn bond shows a crack all round the beam, which widens, and is gone once the halves part", () => {
  const sites = [-0.5, 0, 0, 0.5, 0, 0];
  const model = new Destructible(beam(), { sites, graph: { stress: false } });
  const [whole] = model.children;
  const widths = [0.3, 0.4].map((share) => {
    model.damage({ kind: "bond", bond: 0, force: share * 0.16 * materialPreset("concrete").tensileStrength });
    model.update();
    const size = new THREE.Box3().setFromObject(whole.cracks).getSize(at(0, 0, 0));
    near(size.y, 0.4, 0.005);
    near(size.z, 0.4, 0.005);
    return size.x;
  });
  assert.ok(widths[0] > 0 && widths[0] < widths[1] && widths[1] < 0.02);
  near(model.structure.cracks().wear[0], 0.7, 1e-4);
  model.damage({ kind: "bond", bond: 0 });
  assert.equal(model.update().added.length, 1);
  assert.deepEqual(
    model.children.flatMap((island) => island.children),
    [],
  );
  model.dispose();
});
