// The public API and its 64-bit ABI as lines of text, and which changes to those keep old programs working.
import { readHeaders } from "../../build/bindings/api/headers.js";
import { structLayout } from "../../build/bindings/api/layout.js";

export const api = readHeaders("include/sunder", ["sunder.h", "io.h", "jolt.h", "bullet.h"]);

const spellSignature = ({ returns, parameters }) =>
  `(${parameters.map(({ type }) => spell(type)).join(", ")}) ${spell(returns)}`;

const spell = ({ name, isConst, pointers, lengths, signature }) =>
  (signature ? spellSignature(signature) : (isConst ? "const " : "") + name + "*".repeat(pointers)) +
  lengths.map((length) => `[${length}]`).join("");

function structLines({ name, fields }) {
  const { size, offsets } = structLayout(api, name, 8);
  return [
    `struct ${name} ${size}`,
    ...fields.map((field, i) => `field ${name} ${offsets[i]} ${field.name} ${spell(field.type)}`),
  ];
}

export const lines = [
  ...api.macros.map(({ name, value }) => `macro ${name} ${value}`),
  ...api.enums.flatMap(({ name, values }) => values.map((one) => `enum ${name} ${one.name} ${one.value}`)),
  ...api.handles.map(({ name }) => `handle ${name}`),
  ...api.aliases.map(({ name, type }) => `alias ${name} ${spell(type)}`),
  ...api.structs.flatMap(structLines),
  ...api.functions.map((one) => `function ${one.name}${spellSignature(one)}`),
];

// What tells its own size, has a stride, or is only ever handed out one at a time, by pointer.
const mayGrow = (name, promised) =>
  promised.includes(`field ${name} 0 size uint32_t`) ||
  /_(info|event)$|^sunder_(character_view|limb_view|limb|chunk|bond|collider|collision|draw|split|plan)$/.test(name);

/** The lines of `promised` that `present` has lost, and the fields that it adds where they cannot go. */
export function breaks(promised, present) {
  const sizeIn = (all, name) => Number(all.find((line) => line.startsWith(`struct ${name} `))?.split(" ")[2]);
  const lost = promised.filter((line) => {
    const [kind, name, size] = line.split(" ");
    return kind === "struct" && mayGrow(name, promised) ? !(sizeIn(present, name) >= size) : !present.includes(line);
  });
  const squeezed = present.filter((line) => {
    const [kind, name, offset] = line.split(" ");
    return kind === "field" && offset < sizeIn(promised, name) && !promised.includes(line);
  });
  return [...lost, ...squeezed];
}
