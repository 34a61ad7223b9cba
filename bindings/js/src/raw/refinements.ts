// What the headers say only in words: the lengths of arrays, which the core has to take on trust.
import {
  type Codec,
  type Fields,
  fieldsOf,
  itemsOf,
  type Layout,
  numbers,
  readWord,
  storeArray,
  viewArray,
  writeWord,
} from "./codecs.js";
import { refuse } from "./runtime.js";

export function requireLength(value: unknown, length: number, path: string): void {
  if (value === undefined || value === null) return;
  const actual = itemsOf(value, path).length;
  if (actual !== length) refuse(`${path} has ${actual} numbers, and must have ${length}`);
}

/** Packed floats go in; their address and stride come out. */
export const view: Codec = {
  size: 8,
  write: numbers(Float32Array).write,
  read: (address) => (readWord(address) ? [readWord(address), readWord(address + 4)] : null),
};

function unpack(source: unknown, width: number, count: number): Float32Array | undefined {
  if (!source) return undefined;
  const [address, stride] = source as number[];
  const step = stride / 4 || width;
  const from = viewArray(Float32Array, address, count && step * (count - 1) + width);
  if (step === width) return from.slice();
  const to = new Float32Array(width * count);
  for (let vertex = 0; vertex < count; vertex++)
    for (let k = 0; k < width; k++) to[width * vertex + k] = from[step * vertex + k];
  return to;
}

function readMesh(fields: Fields, indices: number): Fields {
  const [count, indexCount] = [fields.vertexCount as number, fields.indexCount as number];
  const sets = (views: unknown, width: number): unknown[] =>
    (views as unknown[]).filter(Boolean).map((one) => unpack(one, width, count));
  return {
    positions: unpack(fields.positions, 3, count) ?? new Float32Array(),
    normals: unpack(fields.normals, 3, count),
    tangents: unpack(fields.tangents, 4, count),
    uvs: sets(fields.uvs, 2),
    colors: sets(fields.colors, 4),
    indices: viewArray(Uint32Array, indices, indexCount).slice(),
    transform: fields.transform,
    renderMaterial: fields.renderMaterial,
    renderMaterialName: fields.renderMaterialName,
    material: fields.material,
    opacity: fields.opacity,
  };
}

function requireSets(sets: unknown, length: number, path: string): void {
  const items = itemsOf(sets ?? [], path);
  for (let i = 0; i < items.length; i++) requireLength(items[i], length, `${path}[${i}]`);
}

function countVertices(mesh: unknown, path: string): number {
  const fields = fieldsOf(mesh, path);
  const count = itemsOf(fields.positions, `${path}.positions`).length / 3;
  if (count % 1) refuse(`${path}.positions must have three numbers for each vertex`);
  requireLength(fields.normals, 3 * count, `${path}.normals`);
  requireLength(fields.tangents, 4 * count, `${path}.tangents`);
  requireSets(fields.uvs, 2 * count, `${path}.uvs`);
  requireSets(fields.colors, 4 * count, `${path}.colors`);
  return count;
}

function meshCodec(plain: Codec, layout: Layout): Codec {
  const offsets = Object.fromEntries(layout.map(([name, offset]) => [name, offset]));
  return {
    ...plain,
    read: (address) => readMesh(plain.read(address) as Fields, readWord(address + offsets.indices)),
    write(address, value, path) {
      const vertexCount = countVertices(value, path);
      const { indices, ...rest } = value as Fields;
      const indexCount = indices ? itemsOf(indices, `${path}.indices`).length : 0;
      plain.write(address, { ...rest, vertexCount, indexCount, indexSize: 4 }, path);
      if (indices) writeWord(address + offsets.indices, storeArray(Uint32Array, indices, `${path}.indices`));
    },
  };
}

function checkSkin(skin: Fields, path: string): void {
  const count = countVertices(skin.mesh, `${path}.mesh`);
  requireSets(skin.jointIndices, 4 * count, `${path}.jointIndices`);
  requireSets(skin.weights, 4 * count, `${path}.weights`);
  Array.from(itemsOf(skin.morphs ?? [], `${path}.morphs`)).forEach((morph, i) => {
    for (const name of ["positions", "normals", "tangents"])
      requireLength(fieldsOf(morph, `${path}.morphs[${i}]`)[name], 3 * count, `${path}.morphs[${i}].${name}`);
  });
}

function checkGrid(fields: Fields, path: string, cells: string, columns: string, rows: string): void {
  requireLength(fields[cells], Number(fields[columns] ?? 0) * Number(fields[rows] ?? 0), `${path}.${cells}`);
}

function completeStencil(stencil: Fields, path: string): Fields {
  checkGrid(stencil, path, "regions", "width", "height");
  const counts = Uint32Array.from(itemsOf(stencil.cornerCounts ?? [], `${path}.cornerCounts`), Number);
  requireLength(stencil.corners, 2 * counts.reduce((sum, count) => sum + count, 0), `${path}.corners`);
  return { ...stencil, outlineCount: counts.length };
}

const UNTURNED = { x: 0, y: 0, z: 0, w: 1 };
const ORIGIN = { x: 0, y: 0, z: 0 };

/** Each checks what is about to be written, and may return it completed. */
const PREPARATIONS: Record<string, (fields: Fields, path: string) => unknown> = {
  sunder_transform: (fields) => ({ rotation: UNTURNED, scale: 1, ...fields }),
  sunder_bone: (fields) => ({ parent: 2 ** 32 - 1, rest: {}, ...fields }),
  sunder_bone_pose: (fields) => ({ translation: ORIGIN, rotation: UNTURNED, scale: { x: 1, y: 1, z: 1 }, ...fields }),
  sunder_albedo: ({ pixels, width = 0, height = 0 }, path) =>
    requireLength(pixels, 4 * Number(width) * Number(height), `${path}.pixels`),
  sunder_skinned_mesh: checkSkin,
  sunder_stencil: completeStencil,
  sunder_surface_desc: (fields, path) => checkGrid(fields, path, "heights", "heightColumns", "heightRows"),
  sunder_deformer_desc: (fields, path) => checkGrid(fields, path, "depths", "depthColumns", "depthRows"),
};

/** The codec of the struct `name`, from the `plain` one that its declaration gives. */
export function refine(name: string, layout: Layout, plain: (layout: Layout) => Codec): Codec {
  const codec = plain(layout);
  if (name === "sunder_mesh") return meshCodec(codec, layout);
  const prepare = PREPARATIONS[name];
  if (!prepare) return codec;
  return {
    ...codec,
    write: (address, value, path) => codec.write(address, prepare(fieldsOf(value, path), path) ?? value, path),
  };
}
