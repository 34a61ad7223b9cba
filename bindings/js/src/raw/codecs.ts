// Copies values into and out of WebAssembly memory. The generated layer builds each struct from these.
import { Address, addressOf } from "./handle.js";
import { refuse, runtime } from "./runtime.js";

export interface Codec {
  size: number;
  read(address: number): unknown;
  /** `path` names the value in messages. */
  write(address: number, value: unknown, path: string): void;
  /** Gives zeroed memory its defaults. */
  initialise?(address: number): void;
}

export type Fields = Record<string, unknown>;
type NumberArray = Int8Array | Uint8Array | Uint16Array | Uint32Array | Float32Array | Float64Array;
export interface ArrayType<T extends NumberArray = NumberArray> {
  new (buffer: ArrayBufferLike, offset: number, length: number): T;
  BYTES_PER_ELEMENT: number;
}

const describe = (value: unknown): string =>
  typeof value === "string" ? `"${value}"` : Array.isArray(value) ? "an array" : String(value);

export function expected(what: string, value: unknown, path: string): never {
  refuse(`${path} must be ${what}, not ${describe(value)}`);
}

export const readWord = (address: number): number => runtime().view.getUint32(address, true);
export const writeWord = (address: number, word: number): void => runtime().view.setUint32(address, word, true);

function whole(value: unknown, least: number, most: number, path: string): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= least && value <= most) return value;
  return expected(`a whole number from ${least} to ${most}`, value, path);
}

const real = (value: unknown, path: string): number =>
  typeof value === "number" ? value : expected("a number", value, path);

export const uint32: Codec = {
  size: 4,
  read: readWord,
  write: (address, value, path) => writeWord(address, whole(value, 0, 2 ** 32 - 1, path)),
};

export const int32: Codec = {
  size: 4,
  read: (address) => readWord(address) | 0,
  write: (address, value, path) => writeWord(address, whole(value, -(2 ** 31), 2 ** 31 - 1, path)),
};

export const uint64: Codec = {
  size: 8,
  read: (address) => runtime().view.getBigUint64(address, true),
  write(address, value, path) {
    const fits = typeof value === "bigint" && BigInt.asUintN(64, value) === value;
    runtime().view.setBigUint64(address, fits ? value : BigInt(whole(value, 0, Number.MAX_SAFE_INTEGER, path)), true);
  },
};

export const float: Codec = {
  size: 4,
  read: (address) => runtime().view.getFloat32(address, true),
  write: (address, value, path) => runtime().view.setFloat32(address, real(value, path), true),
};

export const double: Codec = {
  size: 8,
  read: (address) => runtime().view.getFloat64(address, true),
  write: (address, value, path) => runtime().view.setFloat64(address, real(value, path), true),
};

export const bool: Codec = {
  size: 1,
  read: (address) => runtime().bytes[address] !== 0,
  write(address, value, path) {
    runtime().bytes[address] = typeof value === "boolean" ? Number(value) : expected("true or false", value, path);
  },
};

export function itemsOf(value: unknown, path: string): ArrayLike<unknown> {
  if (Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value)) return value as ArrayLike<unknown>;
  return expected("an array", value, path);
}

export function fieldsOf(value: unknown, path: string): Fields {
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);
  return isObject ? (value as Fields) : expected("an object", value, path);
}

/** A view that lasts only until the memory next grows. */
export function viewArray<T extends NumberArray>(type: ArrayType<T>, address: number, length: number): T {
  return new type(runtime().buffer, address, length);
}

export function storeArray(type: ArrayType, value: unknown, path: string): number {
  const items = itemsOf(value, path);
  if (Array.isArray(items)) items.forEach((item) => real(item, `each item of ${path}`));
  const address = runtime().allocate(items.length * type.BYTES_PER_ELEMENT);
  viewArray(type, address, items.length).set(items as ArrayLike<number>);
  return address;
}

/** A pointer that may be null. */
function reference(load: (target: number) => unknown, store: (value: unknown, path: string) => number): Codec {
  return {
    size: 4,
    read: (address) => (readWord(address) ? load(readWord(address)) : null),
    write: (address, value, path) => writeWord(address, value === null || value === undefined ? 0 : store(value, path)),
  };
}

export const text = reference(
  (target) => runtime().text(target),
  (value, path) =>
    typeof value === "string"
      ? storeArray(Uint8Array, new TextEncoder().encode(`${value}\0`), path)
      : expected("a string", value, path),
);

export const handle = (kind: string): Codec =>
  reference(
    (target) => new Address(target),
    (value, path) => addressOf(value, kind, path).value,
  );

/** Numbers whose count the headers give only in words. The safe layer checks it, and reads from the address. */
export const numbers = (type: ArrayType): Codec =>
  reference(
    (target) => target,
    (value, path) => storeArray(type, value, path),
  );

export function store(codec: Codec, value: unknown, path: string): number {
  const address = runtime().allocate(codec.size);
  codec.write(address, value, path);
  return address;
}

export const pointer = (codec: Codec): Codec => reference(codec.read, (value, path) => store(codec, value, path));

export function readItems(item: Codec, address: number, count: number): unknown[] {
  const items: unknown[] = [];
  for (let i = 0; address && i < count; i++) items.push(item.read(address + i * item.size));
  return items;
}

function writeItems(item: Codec, address: number, items: ArrayLike<unknown>, path: string): void {
  for (let i = 0; i < items.length; i++) item.write(address + i * item.size, items[i], `${path}[${i}]`);
}

/** A pointer to items, whose count and stride lie the given numbers of bytes from it. */
export function list(item: Codec, toCount: number, toStride?: number): Codec {
  return {
    size: 4,
    read: (address) => readItems(item, readWord(address), readWord(address + toCount)),
    write(address, value, path) {
      const items = itemsOf(value, path);
      const target = items.length && runtime().allocate(items.length * item.size);
      writeItems(item, target, items, path);
      writeWord(address, target);
      writeWord(address + toCount, items.length);
      if (toStride !== undefined) writeWord(address + toStride, item.size);
    },
  };
}

/** The same for items of `width` numbers, which JavaScript keeps in one flat array. */
export function flatList(type: ArrayType, width: number, toCount: number): Codec {
  return {
    size: 4,
    read: (address) => viewArray(type, readWord(address), width * readWord(address + toCount)).slice(),
    write(address, value, path) {
      const { length } = itemsOf(value, path);
      if (length % width) refuse(`${path} has ${length} numbers, which is not a multiple of ${width}`);
      writeWord(address, length && storeArray(type, value, path));
      writeWord(address + toCount, length / width);
    },
  };
}

/** An array inside a struct. One of numbers must be given whole. */
export function fixed(item: Codec, length: number): Codec {
  const least = item === float || item === double ? length : 0;
  return {
    size: length * item.size,
    read: (address) => readItems(item, address, length),
    write(address, value, path) {
      const items = itemsOf(value, path);
      if (items.length < least || items.length > length)
        refuse(`${path} has ${items.length} items, and must have ${least ? "" : "at most "}${length}`);
      writeItems(item, address, items, path);
    },
  };
}

export function choice(values: Record<string, number>): Codec {
  const names = Object.keys(values);
  return {
    size: 4,
    read: (address) => names.find((name) => values[name] === readWord(address)),
    write: (address, value, path) =>
      writeWord(
        address,
        values[names.find((name) => name === value) ?? expected(`one of ${names.join(", ")}`, value, path)],
      ),
  };
}

export function flags(values: Record<string, number>): Codec {
  const one = choice(values);
  return {
    size: 4,
    read: (address) => Object.keys(values).filter((name) => values[name] & readWord(address)),
    write(address, value, path) {
      const bits = Array.from(itemsOf(value, path), (name, i) => readWord(store(one, name, `${path}[${i}]`)));
      writeWord(
        address,
        bits.reduce((all, bit) => all | bit, 0),
      );
    },
  };
}

/** Each field's name, offset and codec, and whether it is derived from another and so cannot be given. */
export type Layout = [name: string, offset: number, codec: Codec, derived?: true][];

function readFields(layout: Layout, address: number): Fields {
  const fields: Fields = {};
  for (const [name, offset, codec] of layout) fields[name] = codec.read(address + offset);
  return fields;
}

/** A vector, quaternion or box: all its fields must be there, and others, such as three.js has, are ignored. */
export function tuple(size: number, layout: Layout): Codec {
  return {
    size,
    read: (address) => readFields(layout, address),
    write(address, value, path) {
      const fields = fieldsOf(value, path);
      for (const [name, offset, codec] of layout) codec.write(address + offset, fields[name], `${path}.${name}`);
    },
  };
}

/** Fields that are left out keep the defaults that the export `initialiser` returns, or else zero. WebAssembly returns a struct through a pointer, its first argument. */
export function struct(size: number, layout: Layout, initialiser?: string): Codec {
  const given = new Map(layout.filter((field) => !field[3]).map((field) => [field[0], field]));
  const initialise = (address: number): void => void (initialiser && runtime().exports[initialiser](address));
  return {
    size,
    initialise,
    read: (address) => readFields(layout, address),
    write(address, value, path) {
      initialise(address);
      for (const [name, item] of Object.entries(fieldsOf(value, path))) {
        const field = given.get(name);
        if (field && item !== undefined) field[2].write(address + field[1], item, `${path}.${name}`);
        else if (!field && !layout.some(([known]) => known === name))
          refuse(`${path} has no "${name}"; it has ${[...given.keys()].join(", ")}`);
      }
    },
  };
}
