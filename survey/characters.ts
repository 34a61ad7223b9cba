// The checks of a rigged figure: it bakes and looks like its source, each automatic cut leaves one body, and left
// and right agree.
import { join } from "node:path";
import type { Document, Node } from "@gltf-transform/core";
import { Triangle, Vector3 } from "three";
import { type Failure, gltf, type Kind, type Model, runTool, ToolError } from "./model.js";
import { compareWith } from "./pictures.js";
import { boundsOf, listInfluences, listSurfaces, type Surface } from "./surfaces.js";

/** The share of a figure's pixels that may differ from its source's. */
const MAX_MISMATCH = 0.02;

/** As a share of the figure's size. Skin in the same or in adjacent cells of this width touches. */
const CELL = 1 / 80;

/** The share of the skin that a cut may leave afloat. */
const MAX_AFLOAT = 0.0005;

/** The share of the skin that may leave with a limb which it does not touch. */
const MAX_APART = 0.01;

/** The skin of a left and of a right limb may differ by this factor, since one hand may hold a shield. */
const MAX_SIDE_RATIO = 4;

const SIDE_WORD = /left|right|(?<![a-z])[lr](?![a-z])/gi;

function* listTriangles(surfaces: Surface[]): Iterable<Triangle> {
  const triangle = new Triangle();
  for (const { positions, indices } of surfaces)
    for (let i = 0; i < indices.length; i += 3)
      yield triangle.setFromPointsAndIndices(positions, indices[i], indices[i + 1], indices[i + 2]);
}

function areaOf(surfaces: Surface[]): number {
  let area = 0;
  for (const triangle of listTriangles(surfaces.filter(({ isInterior }) => !isInterior))) area += triangle.getArea();
  return area;
}

/** A cell's key has ten bits for each axis. */
const NEIGHBOURS = [-1, 0, 1].flatMap((x) =>
  [-1, 0, 1].flatMap((y) => [-1, 0, 1].map((z) => x + 1024 * (y + 1024 * z))),
);

/** The area in each cell of a grid that the triangles pass through. */
function fillCells(surfaces: Surface[], corner: Vector3, width: number): Map<number, number> {
  const cells = new Map<number, number>();
  const point = new Vector3();
  for (const triangle of listTriangles(surfaces)) {
    const { a, b, c } = triangle;
    const steps = Math.ceil(Math.max(a.distanceTo(b), b.distanceTo(c), c.distanceTo(a), 1e-9) / width);
    const share = triangle.getArea() / (((steps + 1) * (steps + 2)) / 2);
    for (let i = 0; i <= steps; i++)
      for (let k = 0; i + k <= steps; k++) {
        point
          .copy(a)
          .multiplyScalar(steps - i - k)
          .addScaledVector(b, i)
          .addScaledVector(c, k);
        point.divideScalar(steps).sub(corner).divideScalar(width).floor().addScalar(2);
        const key = point.x + 1024 * (point.y + 1024 * point.z);
        cells.set(key, (cells.get(key) ?? 0) + share);
      }
  }
  return cells;
}

/** The sets of cells that touch. */
function findBodies(cells: Map<number, number>): number[][] {
  const left = new Set(cells.keys());
  const bodies: number[][] = [];
  for (const first of left) {
    const body = [first];
    left.delete(first);
    for (const cell of body) for (const step of NEIGHBOURS) if (left.delete(cell + step)) body.push(cell + step);
    bodies.push(body);
  }
  return bodies;
}

/** Returns a function that measures the share of the skin that has lost touch with the rest of its body. */
function measureAfloat(whole: Surface[]): (left: Surface[]) => number {
  const bounds = boundsOf(whole);
  const width = CELL * Math.max(...bounds.getSize(new Vector3()).toArray());
  const bodyOfCell = new Map(
    findBodies(fillCells(whole, bounds.min, width)).flatMap((body, i) => body.map((cell) => [cell, i] as const)),
  );
  const total = areaOf(whole);
  return (left) => {
    const cells = fillCells(left, bounds.min, width);
    const largest = new Map<number | undefined, number>();
    let sum = 0;
    for (const body of findBodies(cells)) {
      const area = body.reduce((sum, cell) => sum + (cells.get(cell) ?? 0), 0);
      const before = bodyOfCell.get(body.find((cell) => bodyOfCell.has(cell)) ?? 0);
      largest.set(before, Math.max(largest.get(before) ?? 0, area));
      sum += area;
    }
    return (sum - [...largest.values()].reduce((a, b) => a + b, 0)) / total;
  };
}

function hasWeightOn(document: Document, bone: string): boolean {
  const body = document
    .getRoot()
    .listNodes()
    .find((node) => node.getName() === "body" && node.getSkin());
  const joints = body?.getSkin()?.listJoints() ?? [];
  return (body?.getMesh()?.listPrimitives() ?? []).some((primitive) =>
    listInfluences(primitive).some((vertex) => vertex.some(([joint]) => joints[joint].getName() === bone)),
  );
}

/** `limbs` has the skin of each cut's limb, and `bones` the name of every bone. */
function* compareSides(limbs: Map<string, number>, bones: string[]): Iterable<Failure> {
  const sideless = (bone: string): string => bone.replace(SIDE_WORD, "*");
  for (const [bone, area] of limbs) {
    for (const other of bones.filter((other) => other !== bone && sideless(other) === sideless(bone))) {
      const ratio = area / (limbs.get(other) ?? 0);
      if (!limbs.has(other)) yield { check: "sides", message: `${bone} severs, and ${other} does not` };
      else if (ratio > MAX_SIDE_RATIO)
        yield { check: "sides", message: `${bone} takes ${ratio.toFixed(1)} times the skin that ${other} does` };
    }
  }
}

async function* checkFigure({ path, source, scratch }: Model): AsyncIterable<Failure> {
  const [bake, blob, cut] = ["bake.glb", "bake.sunder", "cut.glb"].map((name) => join(scratch, name));
  runTool("rig", path, "--allow-outside", "-o", bake);
  const { bones } = runTool<{ bones: { bone: string; sever: boolean }[] }>("rig", path, "--allow-outside", "-o", blob);
  const baked = await gltf.read(bake);
  const { mismatch, picture } = await (await compareWith(source))(baked);
  if (mismatch > MAX_MISMATCH)
    yield {
      check: "bake's picture",
      message: `${(100 * mismatch).toFixed(1)}% of its pixels differ from the source's`,
      picture,
    };

  const afloatIn = measureAfloat(await listSurfaces(baked));
  const limbs = new Map<string, number>();
  for (const { bone } of bones.filter(({ sever }) => sever)) {
    runTool("damage", blob, "--sever", bone, "-o", cut);
    const result = await gltf.read(cut);
    const surfaces = await listSurfaces(result);
    const afloat = afloatIn(surfaces.filter(({ node }) => node === "body"));
    limbs.set(bone, areaOf(surfaces.filter(({ node }) => node !== "body")));
    if (afloat > MAX_AFLOAT)
      yield { check: "one body", message: `severing ${bone} leaves ${(100 * afloat).toFixed(2)}% of the skin afloat` };
    const apart = afloatIn(surfaces.filter(({ node }) => node !== "body"));
    if (apart > MAX_APART)
      yield {
        check: "one limb",
        message: `severing ${bone} takes ${(100 * apart).toFixed(2)}% of the skin that lies apart`,
      };
    if (!limbs.get(bone)) yield { check: "limb", message: `severing ${bone} takes no skin` };
    if (hasWeightOn(result, bone)) yield { check: "weights", message: `severing ${bone} leaves weight on it` };
  }
  yield* compareSides(
    limbs,
    source
      .getRoot()
      .listSkins()
      .flatMap((skin) => skin.listJoints().map((joint) => joint.getName())),
  );
}

function findRoot(node: Node): Node {
  const parent = node.getParentNode();
  return parent ? findRoot(parent) : node;
}

/** The tool refuses a file of several figures, so each root node with a skinned mesh is then checked alone. */
async function* check(model: Model): AsyncIterable<Failure> {
  try {
    yield* checkFigure(model);
  } catch (error) {
    const skinned = model.source
      .getRoot()
      .listNodes()
      .filter((node) => node.getSkin());
    const figures = new Set(skinned.map((node) => findRoot(node).getName()));
    if (!(error instanceof ToolError && error.message.includes("two figures") && figures.size > 1)) throw error;
    for (const name of figures) {
      const source = await gltf.readBinary(await gltf.writeBinary(model.source));
      for (const node of source.getRoot().listNodes()) if (findRoot(node).getName() !== name) node.setMesh(null);
      yield* checkFigure({ ...model, path: `${model.path}:${name}`, source });
    }
  }
}

export const characters: Kind = {
  name: "characters",
  accepts: ({ source }) => source.getRoot().listSkins().length > 0,
  check,
};
