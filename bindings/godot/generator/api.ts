// The parts of Godot's extension_api.json that the generator reads.

export interface Argument {
  name: string;
  type: string;
}

export interface Method {
  name: string;
  hash: number;
  is_static?: boolean;
  is_vararg?: boolean;
  arguments?: Argument[];
  /** An object's method has this, and a built-in type's or a global function has `return_type`. */
  return_value?: { type: string };
  return_type?: string;
}

export interface Constant {
  name: string;
  value: number;
}

export interface Class {
  name: string;
  is_refcounted?: boolean;
  methods?: Method[];
  constants?: Constant[];
  enums?: { values: Constant[] }[];
}

export interface Api {
  classes: Class[];
  builtin_classes: Class[];
  utility_functions: Method[];
  global_enums: { values: Constant[] }[];
  singletons: { name: string }[];
}
