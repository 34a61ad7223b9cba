// Fracture by manifold-3d, one intersection for each cell, and its cut by a plane.
import Module, { type Manifold } from "manifold-3d";
import { boundsOf, type Point, type Triangles } from "./models.js";

const wasm = await Module();
wasm.setup();

const distance = (a: Point, b: Point): number => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

/** The Voronoi cell of a site: trims a box by ever farther sites, until one is twice as far as any corner. */
function cellOf(site: Point, sites: Point[], bounds: Manifold): Manifold {
  let cell = bounds.translate([0, 0, 0]);
  let corners: Point[] = [];
  const others = sites.map((other) => ({ other, gap: distance(site, other) })).filter(({ gap }) => gap > 0);
  for (const { other, gap } of others.sort((a, b) => a.gap - b.gap)) {
    if (corners.length && !corners.some((corner) => distance(corner, other) < 1.00001 * distance(corner, site)))
      continue;
    const normal = site.map((value, axis) => (value - other[axis]) / gap) as Point;
    const trimmed = cell.trimByPlane(
      normal,
      normal.reduce((sum, n, axis) => sum + (n * (site[axis] + other[axis])) / 2, 0),
    );
    const points = trimmed.getMesh().vertProperties;
    corners = Array.from({ length: points.length / 3 }, (_, i) => [
      points[3 * i],
      points[3 * i + 1],
      points[3 * i + 2],
    ]);
    cell.delete();
    cell = trimmed;
  }
  return cell;
}

export interface PeerResult {
  volumes: number[];
  ms: number;
}

/** A mesh and the cells of some sites, ready to be intersected. */
export class Peer {
  private readonly solid: Manifold;
  private readonly cells: Manifold[];

  constructor(mesh: Triangles, sites: Point[]) {
    const { min, max } = boundsOf(mesh);
    const extent = max.map((high, axis) => high - min[axis]);
    const cube = wasm.Manifold.cube(extent.map((size) => 1.1 * size) as Point);
    const bounds = cube.translate(min.map((low, axis) => low - 0.05 * extent[axis]) as Point);
    this.cells = sites.map((site) => cellOf(site, sites, bounds));
    this.solid = new wasm.Manifold(
      new wasm.Mesh({ numProp: 3, vertProperties: mesh.positions, triVerts: mesh.indices }),
    );
    cube.delete();
    bounds.delete();
  }

  /** The volume in each cell, and the time that it took to get each chunk as a mesh. */
  fracture(now = (): number => performance.now()): PeerResult {
    let ms = 0;
    const volumes = this.cells.map((cell) => {
      const start = now();
      const chunk = this.solid.intersect(cell);
      chunk.getMesh();
      ms += now() - start;
      const volume = chunk.volume();
      chunk.delete();
      return volume;
    });
    return { volumes, ms };
  }

  /** The volumes behind a plane and in front of it, and the time that it took to get both as meshes. */
  slice(point: Point, normal: Point): PeerResult {
    const offset = normal.reduce((sum, n, axis) => sum + n * point[axis], 0);
    const start = performance.now();
    const halves = this.solid.splitByPlane(normal, offset).reverse();
    for (const half of halves) half.getMesh();
    const ms = performance.now() - start;
    const volumes = halves.map((half) => half.volume());
    for (const half of halves) half.delete();
    return { volumes, ms };
  }

  free(): void {
    [this.solid, ...this.cells].forEach((object) => object.delete());
  }
}
