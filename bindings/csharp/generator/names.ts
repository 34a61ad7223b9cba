// The headers, and what their names, types and comments become in C#.
import { fileURLToPath } from "node:url";
import { type Member, readHeaders, type Type } from "../../api/headers.js";
import { CLASHING, RAW_STRUCTS, RENAMED, RESULTS } from "./rules.js";

export const root = fileURLToPath(new URL("../../../../", import.meta.url));
export const api = readHeaders(`${root}include/sunder`, ["sunder.h", "bullet.h", "jolt.h"]);

// Counts and indices are `int`, as everywhere in .NET, which makes SUNDER_NONE -1.
const NUMBERS: Record<string, string | undefined> = {
  bool: "byte",
  char: "byte",
  double: "double",
  float: "float",
  int8_t: "sbyte",
  int32_t: "int",
  size_t: "UIntPtr",
  uint8_t: "byte",
  uint16_t: "ushort",
  uint32_t: "int",
  uint64_t: "ulong",
  void: "void",
};

export const bare = (name: string): string => name.replace(/^sunder_/i, "").toLowerCase();
export const pascal = (name: string): string =>
  bare(name).replace(/(?:^|_)(d(?=vec3))?(.)/g, (_, d: string | undefined, next: string) =>
    ((d ?? "") + next).toUpperCase(),
  );
export const camel = (name: string): string =>
  pascal(name)
    .replace(/^./, (first) => first.toLowerCase())
    .replace(/^event$/, "@event");

export const findStruct = (name: string) => api.structs.find((one) => one.name === name);
export const hasDefault = (name: string): boolean => api.functions.some((one) => one.name === `${name}_default`);
export const isHandle = (name: string): boolean =>
  name === "sunder_physics" || api.handles.some((one) => one.name === name);
export const isText = ({ name, pointers }: Type): boolean => name === "char" && pointers === 1;

/** Whether a struct is mirrored by a class, which has strings and arrays in place of its pointers. */
export function isRecord(name: string): boolean {
  if (name.endsWith("_info") || RESULTS.has(bare(name)) || RAW_STRUCTS.has(bare(name))) return false;
  const fields = findStruct(name)?.fields ?? [];
  return hasDefault(name) || fields.some(({ type }) => type.pointers > 0 || isRecord(type.name));
}

/** Whether a struct belongs to Sunder.Native alone. */
export const isRaw = (name: string): boolean => isRecord(name) || RAW_STRUCTS.has(bare(name));

export function publicName(name: string): string {
  return RENAMED[bare(name)] ?? (CLASHING.has(bare(name)) ? "Sunder" : "") + pascal(name);
}

export const structName = (name: string): string => (isRaw(name) ? `Raw${pascal(name)}` : publicName(name));

/** The blittable C# type of one element. Opaque objects and functions are IntPtr. */
export function nativeType({ name, pointers }: Pick<Type, "name" | "pointers">): string {
  const alias = api.aliases.find((one) => one.name === name);
  if (alias) return nativeType({ name: alias.type.name, pointers });
  if (name === "function" || isHandle(name)) return `IntPtr${"*".repeat(pointers - 1)}`;
  return (NUMBERS[name] ?? structName(name)) + "*".repeat(pointers);
}

/** The same for a field, which has the enum that its comment names, and holds an array in line. */
export function fieldType({ type, doc }: Member): string {
  const named = /(?:^|\. )(?:A|Flags of) (sunder_\w+)[.,]/.exec(doc)?.[1];
  if (type.name === "uint32_t" && api.enums.some((one) => one.name === named)) return publicName(named as string);
  if (type.lengths.length === 0) return nativeType(type);
  const element = type.pointers > 0 ? "Pointer" : nativeType(type).replace(/^./, (first) => first.toUpperCase());
  return `${element}Array${elementCount(type)}`;
}

export const elementCount = (type: Type): number => type.lengths.reduce((count, length) => count * length, 1);

/** The type that the safe layer has for one value of a C type. */
export function managedType(name: string): string {
  if (isHandle(name) || isRecord(name)) return publicName(name);
  return name === "bool" ? "bool" : name === "size_t" ? "long" : nativeType({ name, pointers: 0 });
}

export const toManaged = (name: string, value: string): string =>
  name === "bool" ? `${value} != 0` : name === "size_t" ? `(long)${value}` : value;

export const toNative = (name: string, value: string): string =>
  name === "bool" ? `(byte)(${value} ? 1 : 0)` : name === "size_t" ? `(UIntPtr)${value}` : value;

/** The members of an enum lose the words that they all begin with. */
export function enumMember(values: { name: string }[], name: string): string {
  const shares = (prefix: string): boolean => values.every((one) => one.name.startsWith(prefix));
  let prefix = name.replace(/[^_]*$/, "");
  while (!shares(prefix)) prefix = prefix.replace(/[^_]*_$/, "");
  return pascal(name.slice(prefix.length));
}

function constantName(name: string): string {
  if (api.macros.some((one) => one.name === name)) return `Constants.${pascal(name)}`;
  const owner = api.enums.find(({ values }) => values.some((one) => one.name === name));
  return owner ? `${publicName(owner.name)}.${enumMember(owner.values, name)}` : name;
}

export function summary(doc: string): string[] {
  const text = doc
    .replace(/&/g, "&amp;")
    .replace(/</g, "&lt;")
    .replace(/`(.+?)`/g, "<c>$1</c>")
    .replace(/\bNULL\b/g, "null")
    .replace(/\bSUNDER_\w+/g, constantName);
  const lines = `<summary>${text}</summary>`.match(/\S.{0,103}(?= |$)/g) ?? [];
  return doc ? lines.map((line) => `/// ${line}`) : [];
}

export const block = (head: string, body: string[]): string[] => [
  head,
  "{",
  ...body.map((line) => line && `    ${line}`),
  "}",
];

/** Puts an empty line between groups of lines. */
export const spaced = (groups: string[][]): string[] =>
  groups.filter((group) => group.length > 0).flatMap((group, i) => (i > 0 ? ["", ...group] : group));
