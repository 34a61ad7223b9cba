// Chooses the codec and the TypeScript types of each C type, and declares the structs and enums on the way.
import type { Api, Member, Type } from "../../api/headers.js";
import { structLayout } from "../../api/layout.js";
import { belongsTo, camel, comment, pascal, shortNames } from "./names.js";

export const POINTER_SIZE = 4;

/** An expression for the codec, and the types of what it writes and of what it reads. */
export interface Shape {
  codec: string;
  input: string;
  output: string;
}

const shape = (codec: string, input: string, output = input): Shape => ({ codec, input, output });
const NUMBERS = "ArrayLike<number>";

const PLAIN: Record<string, Shape> = {
  bool: shape("codecs.bool", "boolean"),
  int32_t: shape("codecs.int32", "number"),
  uint32_t: shape("codecs.uint32", "number"),
  size_t: shape("codecs.uint32", "number"),
  uint64_t: shape("codecs.uint64", "number | bigint", "bigint"),
  float: shape("codecs.float", "number"),
  double: shape("codecs.double", "number"),
  sunder_matrix: shape("codecs.fixed(codecs.float, 16)", NUMBERS, "number[]"),
  sunder_view: shape("view", NUMBERS, "unknown"),
};

/** Types whose arrays are flat typed arrays, with the numbers in one item. */
const FLAT: Record<string, [type: string, width: number]> = {
  void: ["Uint8Array", 1],
  bool: ["Uint8Array", 1],
  uint8_t: ["Uint8Array", 1],
  uint16_t: ["Uint16Array", 1],
  uint32_t: ["Uint32Array", 1],
  float: ["Float32Array", 1],
  sunder_vec3: ["Float32Array", 3],
  sunder_dvec3: ["Float64Array", 3],
  sunder_matrix: ["Float32Array", 16],
  sunder_crack: ["Float32Array", 17],
  sunder_wound_shape: ["Float32Array", 40],
};

const TUPLES = /^sunder_(d?vec3|quat|box|tensor|rect)$/;

/** Callbacks' data, and what the safe layer fetches in another way or not at all. */
const LEFT_OUT = new RegExp(
  `_user$|^sunder_(${[
    "breakable_info.(vertices|indices|vertex_stride)",
    "structure_info.event",
    "part_info.cl(ip|oth)",
    "skeleton_info.rest_pose",
    "limb.next",
  ].join("|")})`,
);

export class Shapes {
  /** TypeScript, each after what it needs. */
  readonly types: string[] = [];
  readonly codecs: string[] = [];
  readonly initialisers: string[] = [];
  private readonly declared = new Map<string, Shape>();

  constructor(private readonly api: Api) {}

  /** A limb is a plain struct, but is given back by its address. */
  isHandle = (name: string): boolean => name === "sunder_limb" || this.api.handles.some((one) => one.name === name);
  isStruct = (name: string): boolean => this.api.structs.some((one) => one.name === name);
  hasDefault = (name: string): boolean => this.api.functions.some((one) => one.name === `${name}_default`);

  of(type: Type): Shape {
    if (type.lengths.length) return this.ofFixed(type);
    if (type.pointers) return this.ofPointer(type);
    const alias = this.api.aliases.find((one) => one.name === type.name);
    return (
      PLAIN[type.name] ?? (alias ? this.of(alias.type) : this.once(type.name, () => this.declareStruct(type.name)))
    );
  }

  /** Of a pointer with its count, and perhaps its stride, at these distances in bytes. */
  ofList(type: Type, ...distances: number[]): Shape {
    const flat = type.pointers === 1 && FLAT[type.name];
    if (flat) return shape(`codecs.flatList(${flat.join(", ")}, ${distances[0]})`, NUMBERS, flat[0]);
    const { codec, input, output } = this.of({ ...type, pointers: type.pointers - 1 });
    return shape(`codecs.list(${codec}, ${distances.join(", ")})`, `readonly (${input})[]`, `(${output})[]`);
  }

  private ofFixed(type: Type): Shape {
    const { codec, input, output } = this.of({ ...type, lengths: type.lengths.slice(1) });
    return shape(`codecs.fixed(${codec}, ${type.lengths[0]})`, `ArrayLike<${input}>`, `${output}[]`);
  }

  private ofPointer(type: Type): Shape {
    if (type.name === "char") return shape("codecs.text", "string | null");
    if (this.isHandle(type.name))
      return shape(`codecs.handle("${pascal(type.name)}")`, "Handle | Address | null", "Address");
    if (FLAT[type.name] && type.name !== "sunder_dvec3")
      return shape(`codecs.numbers(${FLAT[type.name][0]})`, `${NUMBERS} | null`, "number | null");
    const { codec, input, output } = this.of({ ...type, pointers: 0 });
    return shape(`codecs.pointer(${codec})`, `${input} | null`, output);
  }

  private once(name: string, declare: () => Shape): Shape {
    const made = this.declared.get(name) ?? declare();
    this.declared.set(name, made);
    return made;
  }

  private declareEnum(name: string): Shape {
    const { values = [], doc = "" } = this.api.enums.find((one) => one.name === name) ?? {};
    const names = shortNames(values.map((value) => value.name));
    this.types.push(`${comment(doc)}export type ${pascal(name)} = ${names.map((one) => `"${one}"`).join(" | ")};`);
    return shape(`{ ${names.map((one, i) => `${one}: ${values[i].value}`).join(", ")} }`, pascal(name));
  }

  /** An enum is stored as a number whose comment names it. */
  private ofNamed({ type, doc }: Member, struct: string): Shape {
    const [, form, name] = /^(A|Flags of) (sunder_\w+)\./.exec(doc) ?? [];
    const meant = struct === "sunder_bone_shape" && type.name === "uint32_t" ? "sunder_shape_kind" : name;
    if (!meant) return this.of(type);
    const { codec, input } = this.once(meant, () => this.declareEnum(meant));
    return form === "Flags of"
      ? shape(`codecs.flags(${codec})`, `${input}[]`)
      : shape(`codecs.choice(${codec})`, input);
  }

  private fieldsOf(struct: string, members: Member[]): (Member & Shape & { offset: number; derived: boolean })[] {
    const { offsets } = structLayout(this.api, struct, POINTER_SIZE);
    const partners = ({ name, type }: Member): number[] =>
      (["count", "stride"] as const)
        .map((suffix) => members.findIndex((other) => belongsTo(name, other.name, suffix)))
        .filter((index) => index >= 0 && type.pointers > 0 && type.name !== "void");
    const derived = members.flatMap(partners);
    return members.flatMap((member, i) => {
      if (member.type.name === "function" || LEFT_OUT.test(`${struct}.${member.name}`)) return [];
      const distances = partners(member).map((partner) => offsets[partner] - offsets[i]);
      const chosen = distances.length
        ? this.ofList(member.type, ...distances)
        : derived.includes(i)
          ? PLAIN.uint32_t
          : this.ofNamed(member, struct);
      return [{ ...member, ...chosen, offset: offsets[i], derived: derived.includes(i) }];
    });
  }

  private declareStruct(name: string): Shape {
    const struct = this.api.structs.find((one) => one.name === name);
    if (!struct) throw new Error(`the web binding has no codec for ${name}`);
    const fields = this.fieldsOf(name, struct.fields);
    const isTuple = TUPLES.test(name);
    const output = pascal(name);
    const input = isTuple ? output : name.endsWith("_desc") ? output.replace(/Desc$/, "Options") : `${output}Input`;
    const declare = (title: string, lines: string[]): number =>
      this.types.push(`${comment(struct.doc)}export interface ${title} {\n${lines.join("\n")}\n}`);
    if (name !== "sunder_mesh") {
      const given = fields.filter((field) => !field.derived);
      declare(
        output,
        fields.map((field) => `${comment(field.doc)}${camel(field.name)}: ${field.output};`),
      );
      if (!isTuple)
        declare(
          input,
          given.map((field) => `${comment(field.doc)}${camel(field.name)}?: ${field.input};`),
        );
    }

    const layout = fields.map(
      (one) => `["${camel(one.name)}", ${one.offset}, ${one.codec}${one.derived ? ", true" : ""}]`,
    );
    const initialiser = this.hasDefault(name) ? [`${name}_default`] : [];
    this.initialisers.push(...initialiser);
    const values = [structLayout(this.api, name, POINTER_SIZE).size, "layout", ...initialiser.map((one) => `"${one}"`)];
    const plain = `(layout) => codecs.${isTuple ? "tuple" : "struct"}(${values.join(", ")})`;
    this.codecs.push(`const ${name} = refine("${name}", [\n${layout.join(",\n")}\n], ${plain});`);
    return shape(name, input, output);
  }
}
