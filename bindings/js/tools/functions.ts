// Declares a C function for JavaScript. Contexts and counts are filled in, and an output becomes the result.
import type { Api, Member, Type } from "../../api/headers.js";
import { belongsTo, camel } from "./names.js";
import { POINTER_SIZE, type Shapes } from "./shapes.js";

interface Parameter {
  code: string;
  /** Its JavaScript type, if the caller gives it. */
  input?: string;
  output?: string;
}

/** Pointers of these names are to one value. Others that are not const are to arrays. */
const SINGLE_OUTPUTS = ["changed", "bone", "level", "fired", "count"];

function parameterOf(shapes: Shapes, { name, type }: Member, next?: Member): Parameter {
  const label = `"${name === "desc" ? "options" : camel(name)}"`;
  if (type.name === "sunder_context") return { code: "calls.context" };
  if (next && belongsTo(name, next.name, "count")) {
    const { codec, input } = shapes.ofList(type, POINTER_SIZE);
    return { code: `calls.counted(${label}, ${codec})`, input };
  }
  const isWritten = (type.pointers === 1 || type.lengths.length > 0) && !type.isConst && !shapes.isHandle(type.name);
  if (type.pointers === 2 || (isWritten && (shapes.hasDefault(type.name) || SINGLE_OUTPUTS.includes(name)))) {
    const { codec, output } = shapes.of({ ...type, pointers: type.pointers - 1 });
    return { code: `calls.output(${codec})`, output };
  }
  if (isWritten) return { code: "calls.buffer", input: "ArrayBufferView | null" };
  if (type.name === "sunder_view") {
    const { codec, input } = shapes.ofList(type, POINTER_SIZE);
    return { code: `calls.direct(${label}, { ...${codec}, size: ${2 * POINTER_SIZE} })`, input };
  }
  const { codec, input } = shapes.of(type);
  return {
    code: `calls.${!type.pointers && shapes.isStruct(type.name) ? "indirect" : "direct"}(${label}, ${codec})`,
    input,
  };
}

function resultOf(shapes: Shapes, name: string, returns: Type, output?: string): [code: string, type: string] {
  if (returns.name === "sunder_result") return ["checked", output ?? "void"];
  if (returns.name === "void") return ["calls.nothing", output ?? "void"];
  if (output && !returns.pointers) return ["calls.found", `${output} | null`];
  const { codec, output: type } = shapes.of(output ? { ...returns, pointers: 0 } : returns);
  if (output) return [`calls.items(${codec})`, `${type}[]`];
  if (name === "sunder_version") return [`calls.value(${codec})`, "string"];
  return [`calls.value(${codec})`, returns.pointers && !name.endsWith("_info") ? `${type} | null` : type];
}

export function declareFunction(shapes: Shapes, { name, parameters, returns }: Api["functions"][number]): string {
  const passed = parameters
    .map((member, i) => ({ member, ...parameterOf(shapes, member, parameters[i + 1]) }))
    .filter(({ member }, i) => i === 0 || !belongsTo(parameters[i - 1].name, member.name, "count"));
  const inputs = passed.filter(({ input }) => input).map(({ member, input }) => `${camel(member.name)}: ${input}`);
  const [result, type] = resultOf(shapes, name, returns, passed.find(({ output }) => output)?.output);
  const codes = passed.map(({ code }) => code).join(", ");
  return `export const ${camel(name)} = calls.bind<(${inputs.join(", ")}) => ${type}>("${name}", [${codes}], ${result});`;
}
