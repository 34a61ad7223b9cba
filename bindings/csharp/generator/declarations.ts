// The C API one to one: constants, enums, blittable structs, delegates and imports.
import type { Api, Member, Signature } from "../../api/headers.js";
import * as names from "./names.js";
import { api, block, camel, fieldType, nativeType, pascal, spaced, structName, summary } from "./names.js";

type Struct = Api["structs"][number];

const SEQUENTIAL = "[StructLayout(LayoutKind.Sequential)]";

function constant({ name, value, doc }: Api["macros"][number]): string[] {
  const number = value.replace("UINT32_MAX", "-1").replace(/^\((?:\(\w+\))?(.*)\)$/, "$1");
  const type = /_id\)/.test(value) ? "ulong" : /[.e]/.test(number) ? "double" : "int";
  return [...summary(doc), `public const ${type} ${pascal(name)} = ${number};`];
}

export const constants = (): string[] =>
  block("public static class Constants", [
    ...summary("The release of the native library that this binding needs."),
    `public const string Version = "${api.version}";`,
    ...api.macros.flatMap(constant),
  ]);

export function enums(): string[] {
  const isFlags = (name: string): boolean =>
    api.structs.some(({ fields }) => fields.some(({ doc }) => doc.includes(`Flags of ${name}`)));
  return spaced(
    api.enums.map(({ name, values, doc }) => [
      ...summary(doc),
      ...(isFlags(name) ? ["[Flags]"] : []),
      ...block(
        `public enum ${names.publicName(name)}`,
        values.flatMap((one) => [...summary(one.doc), `${names.enumMember(values, one.name)} = ${one.value},`]),
      ),
    ]),
  );
}

/** A `bool` field would not be blittable, so it is a byte behind a property. Sizes become `long` that way. */
function field(member: Member): string[] {
  const { name, type, doc } = member;
  if (type.pointers > 0 || !["bool", "size_t"].includes(type.name)) {
    return [...summary(doc), `public ${fieldType(member)} ${pascal(name)};`];
  }
  const get = `get => ${names.toManaged(type.name, camel(name))};`;
  const set = `set => ${camel(name)} = ${names.toNative(type.name, "value")};`;
  return [
    `private ${nativeType(type)} ${camel(name)};`,
    ...summary(doc),
    `public ${names.managedType(type.name)} ${pascal(name)} { ${get} ${set} }`,
  ];
}

function defaults({ name }: Struct): string[] {
  const body = ["Libraries.EnsureVersion();", `return NativeMethods.${name}_default();`];
  return names.hasDefault(name) ? block(`public static ${structName(name)} Default`, block("get", body)) : [];
}

/** Structs of a few like numbers, such as vectors, get a constructor. */
function constructor({ name, fields }: Struct): string[] {
  if (!fields.some((one) => one.name === "x")) return [];
  return block(
    `public ${structName(name)}(${fields.map((one) => `${fieldType(one)} ${one.name}`).join(", ")})`,
    fields.map((one) => `${pascal(one.name)} = ${one.name};`),
  );
}

export function structs(raw: boolean): string[] {
  const declare = (struct: Struct): string[] => [
    ...summary(struct.doc),
    SEQUENTIAL,
    ...block(
      `public unsafe partial struct ${structName(struct.name)}`,
      spaced([struct.fields.flatMap(field), constructor(struct), defaults(struct)]),
    ),
  ];
  return spaced(api.structs.filter(({ name }) => names.isRaw(name) === raw).map(declare));
}

/** C# has fixed buffers only of numbers, and only for unsafe code. */
function inlineArray(member: Member): string[] {
  const count = names.elementCount(member.type);
  const element = member.type.pointers > 0 ? "IntPtr" : nativeType(member.type);
  const items = Array.from({ length: count }, (_, i) => `item${i}`);
  const at = `fixed (${element}* items = &item0)`;
  const item = "items[Arrays.Index(index, Length)]";
  return [
    SEQUENTIAL,
    ...block(`public unsafe struct ${fieldType(member)}`, [
      `public const int Length = ${count};`,
      `private ${element} ${items.join(", ")};`,
      "",
      ...block(`public ${element} this[int index]`, [
        `get { ${at} return ${item}; }`,
        `set { ${at} ${item} = value; }`,
      ]),
    ]),
  ];
}

export function inlineArrays(): string[] {
  const arrays = api.structs.flatMap(({ fields }) => fields.filter(({ type }) => type.lengths.length > 0));
  return spaced([...new Map(arrays.map((one) => [fieldType(one), inlineArray(one)])).values()]);
}

function signature(name: string, { returns, parameters }: Signature): string {
  const list = parameters.map(({ name, type }) => {
    const pointers = type.pointers + Math.min(type.lengths.length, 1);
    return `${nativeType({ name: type.name, pointers })} ${camel(name)}`;
  });
  return `${nativeType(returns)} ${name}(${list.join(", ")});`;
}

export function delegates(): string[] {
  const fields = api.structs.flatMap((struct) =>
    struct.fields.map((one) => ({ ...one, name: `${struct.name}_${one.name}` })),
  );
  const declare = ({ name, type }: Member): string[] =>
    type.signature
      ? [
          "[UnmanagedFunctionPointer(CallingConvention.Cdecl)]",
          `public unsafe delegate ${signature(names.publicName(name), type.signature)}`,
        ]
      : [];
  return spaced([...api.aliases, ...fields].map(declare));
}

export function imports(): string[] {
  const library = (header: string): string => ({ "bullet.h": "Bullet", "jolt.h": "Jolt" })[header] ?? "Core";
  const declare = (one: Api["functions"][number]): string[] => [
    ...summary(one.doc),
    `[DllImport(Libraries.${library(one.header)}, CallingConvention = CallingConvention.Cdecl)]`,
    `public static extern ${signature(one.name, one)}`,
  ];
  return block("public static unsafe class NativeMethods", spaced(api.functions.map(declare)));
}
