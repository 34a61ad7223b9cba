// What a check is given, and what it returns.
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { type Document, Logger, NodeIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";
import type { PNG } from "pngjs";

const TOOL = resolve(process.env.SUNDER ?? "build/bin/sunder");
const TIMEOUT_MS = 120_000;

export interface Model {
  path: string;
  /** The model as plain glTF. */
  source: Document;
  /** A folder for the check's own files. The next model uses it again. */
  scratch: string;
}

export interface Failure {
  /** The name under which it is counted. */
  check: string;
  message: string;
  picture?: PNG;
}

/** A kind of model, with its checks. */
export interface Kind {
  name: string;
  accepts(model: Model): boolean;
  /** Yields each failure. An exception is a failure too, and ends the model's checks. */
  check(model: Model): AsyncIterable<Failure>;
}

/** The tool refused its input, crashed or ran out of time. */
export class ToolError extends Error {
  constructor(
    readonly verb: string,
    message: string,
  ) {
    super(message);
  }
}

/** Runs the tool, and returns its JSON report. Throws a ToolError if it fails. */
export function runTool<Report>(verb: string, ...words: (string | number)[]): Report {
  const { status, signal, error, stdout, stderr } = spawnSync(TOOL, [verb, ...words.map(String), "--json"], {
    encoding: "utf8",
    timeout: TIMEOUT_MS,
    maxBuffer: 1 << 28,
  });
  if (status !== 0) throw new ToolError(verb, error?.message ?? signal ?? stderr.trim().split("\n").at(-1) ?? "");
  return JSON.parse(stdout) as Report;
}

/** A glTF reader that is independent of Sunder's, and ignores Sunder's extensions. */
export const gltf = new NodeIO().registerExtensions(ALL_EXTENSIONS).setLogger(new Logger(Logger.Verbosity.ERROR));
