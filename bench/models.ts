// The benchmark's meshes: made by code, or read from a GLB.
import { Document, NodeIO } from "@gltf-transform/core";

export type Point = [number, number, number];

/** Indexed triangles. */
export interface Triangles {
  positions: Float32Array;
  indices: Uint32Array;
}

export function box(min: Point, max: Point): Triangles {
  const positions = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((i) =>
    [0, 1, 2].map((axis) => ((i >> axis) & 1 ? max : min)[axis]),
  );
  const sides = [
    [0, 4, 6, 2],
    [1, 3, 7, 5],
    [0, 1, 5, 4],
    [2, 6, 7, 3],
    [0, 2, 3, 1],
    [4, 5, 7, 6],
  ];
  const indices = sides.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]);
  return { positions: new Float32Array(positions), indices: new Uint32Array(indices) };
}

/** A thick, lumpy ring of about `triangles` triangles: closed, concave and of genus one. */
export function lumpyRing(triangles: number): Triangles {
  const rows = Math.round(Math.sqrt(triangles / 4));
  const columns = Math.ceil(triangles / 2 / rows);
  const positions = new Float32Array(3 * rows * columns);
  const indices = new Uint32Array(6 * rows * columns);
  const at = (column: number, row: number): number => (column % columns) * rows + (row % rows);
  for (let column = 0; column < columns; column++) {
    for (let row = 0; row < rows; row++) {
      const around = (2 * Math.PI * column) / columns;
      const up = (2 * Math.PI * row) / rows;
      const tube = 0.6 + 0.08 * Math.sin(5 * around) * Math.cos(3 * up);
      const reach = 1 + tube * Math.cos(up);
      positions.set([reach * Math.cos(around), tube * Math.sin(up), reach * Math.sin(around)], 3 * at(column, row));
      const [a, b, c, d] = [at(column, row), at(column, row + 1), at(column + 1, row + 1), at(column + 1, row)];
      indices.set([a, b, c, a, c, d], 6 * a);
    }
  }
  return { positions, indices };
}

export async function writeGlb(path: string, mesh: Triangles): Promise<void> {
  const document = new Document();
  const buffer = document.createBuffer();
  const primitive = document
    .createPrimitive()
    .setAttribute("POSITION", document.createAccessor("", buffer).setType("VEC3").setArray(mesh.positions))
    .setIndices(document.createAccessor("", buffer).setArray(mesh.indices));
  document.createScene().addChild(document.createNode().setMesh(document.createMesh().addPrimitive(primitive)));
  await new NodeIO().write(path, document);
}

/** All triangles of a plain GLB in world space, with equal positions welded. */
export async function readWelded(path: string): Promise<Triangles> {
  const welded = new Map<string, number>();
  const positions: number[] = [];
  const indices: number[] = [];
  for (const node of (await new NodeIO().read(path)).getRoot().listNodes()) {
    const m = node.getWorldMatrix();
    for (const primitive of node.getMesh()?.listPrimitives() ?? []) {
      for (const index of primitive.getIndices()?.getArray() ?? []) {
        const [x, y, z] = primitive.getAttribute("POSITION")?.getElement(index, [0, 0, 0]) ?? [0, 0, 0];
        const point = [0, 1, 2].map((k) => Math.fround(m[k] * x + m[4 + k] * y + m[8 + k] * z + m[12 + k]));
        const vertex = welded.get(point.join()) ?? positions.push(...point) / 3 - 1;
        welded.set(point.join(), vertex);
        indices.push(vertex);
      }
    }
  }
  return { positions: new Float32Array(positions), indices: new Uint32Array(indices) };
}

/** Numbers from 0 to 1 that repeat for a seed. */
export function randomNumbers(seed: number): () => number {
  let state = seed + 1;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

export function boundsOf(mesh: Triangles): { min: Point; max: Point } {
  const min: Point = [Infinity, Infinity, Infinity];
  const max: Point = [-Infinity, -Infinity, -Infinity];
  mesh.positions.forEach((value, i) => {
    min[i % 3] = Math.min(min[i % 3], value);
    max[i % 3] = Math.max(max[i % 3], value);
  });
  return { min, max };
}

/** Points spread evenly through a closed mesh, by counting the crossings of rays along z. */
export function sitesInside(mesh: Triangles, count: number, seed: number): Point[] {
  const { min, max } = boundsOf(mesh);
  const { positions: p, indices } = mesh;
  const strips: number[][] = Array.from({ length: 512 }, () => []);
  const stripOf = (x: number): number => Math.min(511, Math.floor((512 * (x - min[0])) / (max[0] - min[0])));
  for (let t = 0; t < indices.length; t += 3) {
    const ends = [0, 1, 2].map((k) => stripOf(p[3 * indices[t + k]]));
    for (let strip = Math.min(...ends); strip <= Math.max(...ends); strip++) strips[strip].push(t);
  }
  const crosses = (t: number, [x, y, z]: Point): boolean => {
    const [a, b, c] = [3 * indices[t], 3 * indices[t + 1], 3 * indices[t + 2]];
    const side = (u: number, v: number): number => (p[u] - x) * (p[v + 1] - y) - (p[u + 1] - y) * (p[v] - x);
    const [u, v, w] = [side(b, c), side(c, a), side(a, b)];
    return u * v > 0 && v * w > 0 && (u * p[a + 2] + v * p[b + 2] + w * p[c + 2]) / (u + v + w) > z;
  };
  const random = randomNumbers(seed);
  const sites: Point[] = [];
  while (sites.length < count) {
    const point = min.map((low, axis) => low + (max[axis] - low) * random()) as Point;
    if (strips[stripOf(point[0])].filter((t) => crosses(t, point)).length % 2) sites.push(point);
  }
  return sites;
}
