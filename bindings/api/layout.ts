// Where C puts the fields of a struct, on every platform that aligns a number to its own size.
import type { Api, Type } from "./headers.js";

export interface Layout {
  size: number;
  alignment: number;
  /** Of a struct: one for each field. */
  offsets: number[];
}

const NUMBER_SIZES: Record<string, number> = {
  bool: 1,
  char: 1,
  int8_t: 1,
  uint8_t: 1,
  uint16_t: 2,
  int32_t: 4,
  uint32_t: 4,
  float: 4,
  uint64_t: 8,
  double: 8,
};

const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;

function elementLayout(api: Api, { name, pointers }: Type, pointerSize: number): Layout {
  const isEnum = api.enums.some((one) => one.name === name);
  const size = pointers > 0 || name === "size_t" ? pointerSize : isEnum ? 4 : NUMBER_SIZES[name];
  if (size) return { size, alignment: size, offsets: [] };
  const alias = api.aliases.find((one) => one.name === name);
  return alias ? typeLayout(api, alias.type, pointerSize) : structLayout(api, name, pointerSize);
}

export function typeLayout(api: Api, type: Type, pointerSize: number): Layout {
  const element = elementLayout(api, type, pointerSize);
  return { ...element, size: type.lengths.reduce((size, length) => size * length, element.size) };
}

export function structLayout(api: Api, name: string, pointerSize: number): Layout {
  const struct = api.structs.find((one) => one.name === name);
  if (!struct) throw new Error(`the size of ${name} is not known`);
  const layout: Layout = { size: 0, alignment: 1, offsets: [] };
  for (const field of struct.fields) {
    const { size, alignment } = typeLayout(api, field.type, pointerSize);
    const offset = roundUp(layout.size, alignment);
    layout.offsets.push(offset);
    layout.size = offset + size;
    layout.alignment = Math.max(layout.alignment, alignment);
  }
  return { ...layout, size: roundUp(layout.size, layout.alignment) };
}

/** C that compiles only if these layouts are the compiler's own. Include the headers before it. */
export function layoutAssertions(api: Api, pointerSize: number): string {
  const lines = api.structs.flatMap(({ name, fields }) => {
    const { size, offsets } = structLayout(api, name, pointerSize);
    return [
      `sizeof(${name}) == ${size}`,
      ...fields.map((field, i) => `offsetof(${name}, ${field.name}) == ${offsets[i]}`),
    ];
  });
  return lines.map((claim) => `_Static_assert(${claim}, "${claim}");\n`).join("");
}
