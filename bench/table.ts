// Prints measurements as Markdown.
import { cpus } from "node:os";

export const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1];

export function describeMachine(): void {
  console.log(`${cpus()[0]?.model}, ${cpus().length} processors, Node ${process.version}`);
}

export function heading(title: string, ...columns: string[]): void {
  console.log(`\n## ${title}\n\n| ${columns.join(" | ")} |\n|${"---|".repeat(columns.length)}`);
}

export function row(...cells: (string | number)[]): void {
  const text = (cell: string | number): string =>
    typeof cell === "string" ? cell : cell.toLocaleString("en", { maximumFractionDigits: cell < 100 ? 1 : 0 });
  console.log(`| ${cells.map(text).join(" | ")} |`);
}

export function ratio(value: number, bound?: { least?: number; most?: number }): string {
  const missed = value < (bound?.least ?? 0) || value > (bound?.most ?? Infinity);
  return `${value.toFixed(value < 3 ? 2 : value < 20 ? 1 : 0)}x${missed ? ` (misses ${bound?.least ?? bound?.most}x)` : ""}`;
}
