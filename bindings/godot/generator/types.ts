// How each of Godot's types is written in C, and passed through a pointer call. src/glue/values.h has the C types.
import type { Api } from "./api.js";

export interface CType {
  parameter: string;
  result: string;
  /** The pointer that a call takes for the argument of this name. */
  argument(name: string): string;
  /** Declares `result`, gives the pointer that a call writes through, and gives the value to return. */
  declaration: string;
  pointer: string;
  value: string;
}

const PLAIN: Record<string, string> = {
  bool: "bool",
  int: "int64_t",
  float: "double",
  RID: "gd_rid",
  Vector2: "gd_vector2",
  Vector3: "sunder_vec3",
  Quaternion: "sunder_quat",
  Color: "gd_color",
  AABB: "gd_aabb",
  Transform3D: "gd_transform",
};

const TEXT: Record<string, string> = { String: "gd_string", StringName: "gd_name", NodePath: "gd_path" };

/** GDEXTENSION_VARIANT_TYPE_PACKED_INT32_ARRAY for PackedInt32Array. */
export const variantType = (type: string): string =>
  `GDEXTENSION_VARIANT_TYPE_${type.replace(/([a-z\d])([A-Z])/g, "$1_$2").toUpperCase()}`;

function byAddress(name: string, value = "result"): CType {
  return {
    parameter: `${name} `,
    result: `${name} `,
    argument: (argument) => `&${argument}`,
    declaration: `${name} result = {0};`,
    pointer: "&result",
    value,
  };
}

function boxed(type: string): CType {
  const isVariant = type === "Variant";
  const payload = (name: string): string => (isVariant ? name : `gd_payload(${name})`);
  return {
    parameter: "const gd_value *",
    result: "gd_value *",
    argument: payload,
    declaration: `gd_value *result = ${isVariant ? "gd_nil()" : `gd_empty(${variantType(type)})`};`,
    pointer: payload("result"),
    value: "result",
  };
}

export function cType(api: Api, type: string): CType {
  if (/^(enum|bitfield)::/.test(type)) return byAddress("int64_t");
  if (type in PLAIN) return byAddress(PLAIN[type]);
  if (type in TEXT) {
    const argument = (name: string): string => `gd_payload(${TEXT[type]}(${name}))`;
    return { ...boxed(type), parameter: "const char *", result: "const char *", argument, value: "gd_to_text(result)" };
  }
  if (type.startsWith("typedarray::")) return boxed("Array");
  if (/^(Variant|Array|Dictionary|Callable|Packed\w+Array)$/.test(type)) return boxed(type);
  const object = api.classes.find(({ name }) => name === type);
  if (!object) throw new Error(`the glue has no C type for ${type}`);
  return byAddress("gd_object *", object.is_refcounted ? "gd_adopt(result)" : "result");
}
