// Poses a glTF file with three.js, as an independent reference for skins, morph targets and clips.
import { readFileSync } from "node:fs";
import { AnimationMixer, LoopOnce, Quaternion, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/** Reads a GLB without its textures, which need a browser. */
export async function open(path) {
  const file = readFileSync(path);
  const loader = new GLTFLoader().register(() => ({ name: "EXT_texture_webp", loadTexture: async () => null }));
  const gltf = await loader.parseAsync(file.buffer.slice(file.byteOffset, file.byteOffset + file.length), "");
  // three.js takes quantised rotations as they are, a little off length 1.
  for (const { name, times, values } of gltf.animations.flatMap((clip) => clip.tracks))
    for (let i = 0; name.endsWith(".quaternion") && values.length === 4 * times.length && i < values.length; i += 4)
      new Quaternion().fromArray(values, i).normalize().toArray(values, i);
  return gltf;
}

/** Tissue has two materials. The caps of hair and clothes have theirs, and are darkened by vertex colours. */
const isCap = ({ material, geometry }, ...corners) =>
  /^(interior|core)$/.test(material.name) || corners.some((corner) => geometry.attributes.color?.getX(corner) < 1);

/** Each triangle's corners in the world, at a time of a clip or without one at rest. `keep` picks nodes by name. */
export function posedTriangles(gltf, clip, time, keep = () => true) {
  const mixer = new AnimationMixer(gltf.scene);
  if (clip) {
    Object.assign(mixer.clipAction(clip).setLoop(LoopOnce), { clampWhenFinished: true }).play();
    mixer.setTime(time);
  }
  gltf.scene.updateMatrixWorld(true);
  const triangles = [];
  gltf.scene.traverse((mesh) => {
    const node = gltf.parser.associations.get(mesh)?.nodes === undefined ? mesh.parent : mesh;
    if (!mesh.isMesh || !keep(node.userData.name ?? "")) return;
    const points = Array.from({ length: mesh.geometry.attributes.position.count }, (_, i) =>
      mesh.getVertexPosition(i, new Vector3()).applyMatrix4(mesh.matrixWorld).toArray(),
    );
    const indices = mesh.geometry.index?.array ?? points.map((_, i) => i);
    for (let i = 0; i < indices.length; i += 3)
      triangles.push(
        Object.assign(
          [0, 1, 2].map((k) => points[indices[i + k]]),
          { material: mesh.material.name, isCap: isCap(mesh, indices[i], indices[i + 1], indices[i + 2]) },
        ),
      );
  });
  mixer.stopAllAction();
  return triangles;
}

export function sizeOf(triangles) {
  const along = (k, pick) => triangles.reduce((best, t) => pick(best, t[0][k], t[1][k], t[2][k]), triangles[0][0][k]);
  return Math.max(...[0, 1, 2].map((k) => along(k, Math.max) - along(k, Math.min)));
}

/** How many corners of `triangles` have no corner of `others` within `tolerance`. */
export function countUnmatched(triangles, others, tolerance) {
  const cell = (point) => point.map((value) => Math.floor(value / (4 * tolerance)));
  const grid = new Map();
  for (const point of new Set(others.flat()))
    for (const key of new Set(
      [...Array(8).keys()].map((i) => cell(point.map((v, k) => v + ((i >> k) & 1 ? tolerance : -tolerance))).join()),
    ))
      grid.set(key, [point, ...(grid.get(key) ?? [])]);
  const near = (point) => (other) => Math.hypot(...point.map((value, k) => value - other[k])) <= tolerance;
  return [...new Set(triangles.flat())].filter((point) => !grid.get(cell(point).join())?.some(near(point))).length;
}

/** The total length of the boundary edges, once corners within `tolerance` are welded. */
export function openLength(triangles, tolerance) {
  const points = [];
  const grid = new Map();
  const cell = (point, i) =>
    point.map((v, k) => Math.floor((v + ((i >> k) & 1 ? tolerance : -tolerance)) / (2 * tolerance))).join();
  const apart = (a, b) => Math.hypot(...a.map((value, k) => value - b[k]));
  for (const point of new Set(triangles.flat())) {
    const cells = [...Array(8).keys()].map((i) => cell(point, i));
    point.id =
      cells.flatMap((key) => grid.get(key) ?? []).find((id) => apart(points[id], point) <= tolerance) ??
      points.push(point) - 1;
    if (points[point.id] === point) grid.set(cells[0], [point.id, ...(grid.get(cells[0]) ?? [])]);
  }
  const balance = new Map();
  for (const triangle of triangles)
    triangle.forEach(({ id }, k) => {
      const next = triangle[(k + 1) % 3].id;
      const edge = Math.min(id, next) * 2 ** 24 + Math.max(id, next);
      balance.set(edge, (balance.get(edge) ?? 0) + Math.sign(next - id));
    });
  return [...balance].reduce(
    (total, [edge, count]) =>
      total + Math.abs(count) * apart(points[Math.floor(edge / 2 ** 24)], points[edge % 2 ** 24]),
    0,
  );
}
