// Writes godot_api.h and godot_api.c, with the methods and constants of Godot that the addon's sources name.
//   main.js EXTENSION_API_JSON OUTPUT_FOLDER SOURCE...
// Node.get_parent is Node_get_parent, the global var_to_bytes is Godot_var_to_bytes, and a singleton's methods take no
// object. Constants are named in the same way.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Api, Class, Method } from "./api.js";
import { cType, variantType } from "./types.js";

const [apiPath, folder, ...sources] = process.argv.slice(2);
const api = JSON.parse(readFileSync(apiPath, "utf8")) as Api;
const globals: Class = { name: "Godot", methods: api.utility_functions, enums: api.global_enums };
const owners = new Map([globals, ...api.classes, ...api.builtin_classes].map((owner) => [owner.name, owner]));

interface Call {
  self: string[];
  lookup: string;
  invocation(result: string, count: number): string;
}

function callOf(owner: Class, method: Method): Call {
  const named = `gd_payload(gd_name("${method.name}")), ${method.hash}`;
  if (owner === globals)
    return {
      self: [],
      lookup: `GDExtensionPtrUtilityFunction function = gd.variant_get_ptr_utility_function(${named})`,
      invocation: (result, count) => `function(${result}, arguments, ${count})`,
    };
  if (api.builtin_classes.includes(owner))
    return {
      self: ["const gd_value *self"],
      lookup: `GDExtensionPtrBuiltInMethod function = gd.variant_get_ptr_builtin_method(${variantType(owner.name)}, ${named})`,
      invocation: (result, count) => `function(gd_payload(self), arguments, ${result}, ${count})`,
    };
  const isSingleton = api.singletons.some(({ name }) => name === owner.name);
  const self = method.is_static ? "NULL" : isSingleton ? `${owner.name}_singleton()` : "self";
  return {
    self: self === "self" ? ["gd_object *self"] : [],
    lookup: `GDExtensionMethodBindPtr function = gd.classdb_get_method_bind(gd_payload(gd_name("${owner.name}")), ${named})`,
    invocation: (result) => `gd.object_method_bind_ptrcall(function, ${self}, arguments, ${result})`,
  };
}

/** A function that looks its method up at its first call, since not every class exists when the addon loads. */
function wrapper(owner: Class, method: Method): [string, string] {
  if (method.is_vararg) throw new Error(`${owner.name}.${method.name} takes any arguments; use gd_call()`);
  const call = callOf(owner, method);
  const inputs = (method.arguments ?? []).map(({ name, type }) => ({ name: `p_${name}`, type: cType(api, type) }));
  const returned = method.return_value?.type ?? method.return_type;
  const result = returned ? cType(api, returned) : undefined;
  const parameters = [...call.self, ...inputs.map(({ name, type }) => type.parameter + name)];
  const signature = `${result?.result ?? "void "}${owner.name}_${method.name}(${parameters.join(", ") || "void"})`;
  const [variable, lookup] = call.lookup.split(" = ");
  const body = [
    `static _Atomic ${variable.replace("function", "found")};`,
    `${variable} = atomic_load_explicit(&found, memory_order_relaxed);`,
    `if (!function) found = function = ${lookup};`,
    `const void *arguments[] = {${inputs.map(({ name, type }) => type.argument(name)).join(", ") || "NULL"}};`,
    result?.declaration ?? "",
    `${call.invocation(result?.pointer ?? "NULL", inputs.length)};`,
    result ? `return ${result.value};` : "",
  ];
  return [`${signature};`, `${signature}\n{\n    ${body.filter(Boolean).join("\n    ")}\n}\n`];
}

function singleton(name: string): [string, string] {
  const signature = `gd_object *${name}_singleton(void)`;
  const lookup = `gd.global_get_singleton(gd_payload(gd_name("${name}")))`;
  const body = `    static gd_object *_Atomic found;\n    if (!found) found = ${lookup};\n    return found;`;
  return [`${signature};`, `${signature}\n{\n${body}\n}\n`];
}

/** The declaration and the definition of each name of Godot's in the text. The compiler reports any other name. */
function bindings(text: string): [string, string][] {
  const found = new Map<string, [string, string]>();
  for (const [name, ownerName, member] of text.matchAll(/\b([A-Z][A-Za-z\d]*)_(\w+)/g)) {
    const owner = owners.get(ownerName);
    if (!owner) continue;
    const constants = [...(owner.constants ?? []), ...(owner.enums ?? []).flatMap(({ values }) => values)];
    const constant = constants.find((candidate) => candidate.name === member);
    const method = owner.methods?.find((candidate) => candidate.name === member);
    if (constant) found.set(name, [`#define ${name} ${constant.value}`, ""]);
    if (method) found.set(name, wrapper(owner, method));
    if (api.singletons.some((candidate) => candidate.name === ownerName)) found.set(ownerName, singleton(ownerName));
  }
  return [...found.keys()].sort().flatMap((name) => [found.get(name) ?? ["", ""]]);
}

/** Leaves a file that is already right untouched, so that nothing is compiled again. */
function write(name: string, lines: string[]): void {
  const path = join(folder, name);
  const text = ["// Generated from Godot's extension_api.json. Edits are lost.", ...lines, ""].join("\n");
  if (!existsSync(path) || readFileSync(path, "utf8") !== text) writeFileSync(path, text);
}

const all = bindings(sources.map((path) => readFileSync(path, "utf8")).join("\n"));
write("godot_api.h", ["#pragma once", '#include "glue/values.h"', ...all.map(([declaration]) => declaration)]);
write("godot_api.c", [
  '#include "godot_api.h"',
  "#include <stdatomic.h>",
  ...all.map(([, definition]) => definition).filter(Boolean),
]);
