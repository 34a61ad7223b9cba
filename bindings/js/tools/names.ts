// From the headers' names to JavaScript's.
export const camel = (name: string): string =>
  name
    .toLowerCase()
    .replace(/^sunder_/, "")
    .replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());

export const pascal = (name: string): string => camel(name).replace(/^\w/, (letter) => letter.toUpperCase());

/** Whether `name` is the count or stride that goes with the array `plural`. */
export function belongsTo(plural: string, name: string, suffix: "count" | "stride"): boolean {
  const singulars = [/s$/, /es$/].map((ending) => plural.replace(ending, ""));
  singulars.push(plural.replace(/ies$/, "y"), plural.replace(/ices$/, "ex"));
  return singulars.some((singular) => singular !== plural && name === `${singular}_${suffix}`);
}

/** The names of an enum's values, without the words that they all begin with. */
export function shortNames(names: string[]): string[] {
  const words = names.map((name) => name.split("_"));
  const shared = words[0].findIndex((word, i) => words.some((other) => other[i] !== word));
  return words.map((parts) => camel(parts.slice(shared).join("_")));
}

export function comment(doc: string): string {
  const text = doc.replace(/`[a-z]+(_[a-z]+)+`/g, camel).replace(/\bNULL\b/g, "null");
  return text && `/** ${text.replace(/\bSUNDER_(?=NONE|GROUND|INTERIOR|CORE)/g, "")} */\n`;
}
