// The names of the public API as lines of text, and which changes to them keep a program's source building.
import { readHeaders } from "../../build/bindings/api/headers.js";

export const api = readHeaders("include/sunder", ["sunder.h", "io.h", "jolt.h", "bullet.h"]);

const spellSignature = ({ returns, parameters }) =>
  `(${parameters.map(({ type }) => spell(type)).join(", ")}) ${spell(returns)}`;

const spell = ({ name, isConst, pointers, lengths, signature }) =>
  (signature ? spellSignature(signature) : (isConst ? "const " : "") + name + "*".repeat(pointers)) +
  lengths.map((length) => `[${length}]`).join("");

export const lines = [
  ...api.macros.map(({ name }) => `macro ${name}`),
  ...api.enums.flatMap(({ name, values }) => values.map((value) => `enum ${name} ${value.name} ${value.value}`)),
  ...api.handles.map(({ name }) => `handle ${name}`),
  ...api.aliases.map(({ name, type }) => `alias ${name} ${spell(type)}`),
  ...api.structs.flatMap(({ name, fields }) => [
    `struct ${name}`,
    ...fields.map((field) => `field ${name} ${field.name} ${spell(field.type)}`),
  ]),
  ...api.functions.map((declared) => `function ${declared.name}${spellSignature(declared)}`),
];

/** The names that a changelog must give to remove a line: for a field, those of its struct and of itself. */
function namesOf(line) {
  const [kind, first, second] = line.split(/[ (]/);
  return kind === "field" ? [first, second] : kind === "enum" ? [second] : [first];
}

/** The lines of `promised` that `present` lacks, unless one line of the changelog names them in backticks. */
export function unannouncedRemovals(promised, present, changelog) {
  const isNamed = (line) =>
    changelog.split("\n").some((text) => namesOf(line).every((name) => text.includes(`\`${name}\``)));
  return promised.filter((line) => !present.includes(line) && !isNamed(line));
}

/** The structs whose promised fields are no longer their first, in order, as a positional initialiser needs. */
export function reorderedStructs(promised, present) {
  const fieldsOf = (all, struct) => all.filter((line) => line.startsWith(`field ${struct} `));
  const structs = present.filter((line) => line.startsWith("struct ")).map((line) => line.split(" ")[1]);
  return structs.filter((struct) => {
    const fields = fieldsOf(present, struct);
    return fieldsOf(promised, struct)
      .filter((line) => fields.includes(line))
      .some((line, i) => line !== fields[i]);
  });
}
