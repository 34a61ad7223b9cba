// Meshes the surface where a field is zero, by Gibson's surface nets (1998): a vertex in each cell that the surface
// passes through, and a quad across each edge of the grid that it cuts.
import { type Box3, BufferGeometry, Float32BufferAttribute, Vector3 } from "three";

/** Negative inside. */
export type Field = (point: Vector3) => number;

export function meshField(field: Field, bounds: Box3, cell: number): BufferGeometry {
  const counts = bounds.getSize(new Vector3()).divideScalar(cell).ceil();
  const strides = [1, counts.x, counts.x * counts.y];
  const pointOf = (node: number): Vector3 =>
    new Vector3(node % counts.x, Math.floor(node / strides[1]) % counts.y, Math.floor(node / strides[2]))
      .multiplyScalar(cell)
      .add(bounds.min);
  const values = Float32Array.from({ length: strides[2] * counts.z }, (_, node) => field(pointOf(node)));

  const cells = new Map<number, { index: number; sum: Vector3; count: number }>();
  const indices: number[] = [];
  values.forEach((value, node) => {
    for (let axis = 0; axis < 3; axis++) {
      const next = values[node + strides[axis]] ?? value;
      if (value < 0 === next < 0) continue;
      const crossing = pointOf(node).lerp(pointOf(node + strides[axis]), value / (value - next));
      const [u, v] = [strides[(axis + 1) % 3], strides[(axis + 2) % 3]];
      const quad = [node - u - v, node - v, node, node - u].map((key) => {
        const vertex = cells.get(key) ?? { index: cells.size, sum: new Vector3(), count: 0 };
        cells.set(key, vertex);
        vertex.sum.add(crossing);
        vertex.count++;
        return vertex.index;
      });
      indices.push(...(value < 0 ? [0, 1, 2, 0, 2, 3] : [0, 2, 1, 0, 3, 2]).map((corner) => quad[corner]));
    }
  });
  const positions = [...cells.values()].flatMap(({ sum, count }) => sum.divideScalar(count).toArray());
  const geometry = new BufferGeometry().setAttribute("position", new Float32BufferAttribute(positions, 3));
  geometry.setIndex(indices).computeVertexNormals();
  return geometry;
}

/** The part of a surface where `keep` is negative, moved out along its normals. */
export function offsetPart(surface: BufferGeometry, keep: Field, offset: number): BufferGeometry {
  const { position, normal } = surface.attributes;
  const normals = Array.from({ length: position.count }, (_, i) => new Vector3().fromBufferAttribute(normal, i));
  const points = normals.map((_, i) => new Vector3().fromBufferAttribute(position, i));
  const values = points.map(keep);
  const vertices = new Map<string, { index: number; point: Vector3 }>();
  const vertexBetween = (inner: number, outer: number): number => {
    const fraction = inner === outer ? 0 : values[inner] / (values[inner] - values[outer]);
    const point = points[inner].clone().lerp(points[outer], fraction).addScaledVector(normals[inner], offset);
    const vertex = vertices.get(`${inner} ${outer}`) ?? { index: vertices.size, point };
    vertices.set(`${inner} ${outer}`, vertex);
    return vertex.index;
  };
  const corners = [...(surface.index?.array ?? [])];
  const indices: number[] = [];
  for (let first = 0; first < corners.length; first += 3) {
    const polygon = [0, 1, 2].flatMap((k) => {
      const [from, to] = [corners[first + k], corners[first + ((k + 1) % 3)]];
      if (values[from] >= 0) return values[to] < 0 ? [vertexBetween(to, from)] : [];
      return values[to] < 0 ? [vertexBetween(from, from)] : [vertexBetween(from, from), vertexBetween(from, to)];
    });
    for (let k = 2; k < polygon.length; k++) indices.push(polygon[0], polygon[k - 1], polygon[k]);
  }
  const positions = [...vertices.values()].flatMap(({ point }) => point.toArray());
  const geometry = new BufferGeometry().setAttribute("position", new Float32BufferAttribute(positions, 3));
  geometry.setIndex(indices).computeVertexNormals();
  return geometry;
}
