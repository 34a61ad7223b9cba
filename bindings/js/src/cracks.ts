// The cracks of a structure's chunks, and of the pieces of its splits.
import * as c from "./raw/generated.js";
import type { Address, Handle } from "./raw/handle.js";

/** The edges of the surface that lie over worn or broken bonds. Each is one chunk's side of a crack. */
export interface Cracks {
  /** For each edge, a thin quad of four points, counter-clockwise and relative to its chunk's centre. */
  corners: Float32Array;
  /** The surface's normal at each edge. */
  normals: Float32Array;
  /** The structure's chunk that each edge is on. */
  chunks: Uint32Array;
  /** The health that each edge's bond has lost: above 0, and 1 if it is broken. */
  wear: Float32Array;
  /** The linear colour to draw them in. */
  color: number[];
}

/** The words of a sunder_crack, and where its fields begin. */
const [WORDS, NORMAL, CHUNK, WEAR] = [17, 12, 15, 16];

/** @internal Holds the core's cracks of each of a structure's breakables, by their first chunks. */
export class CrackSets {
  private readonly sets = new Map<number, Address>();

  read(structure: Handle, breakable: Address): Cracks {
    const parts = [this.update(structure, breakable, 0)];
    for (let i = 0, split; (split = c.structureGetSplit(structure, i)); i++)
      if (split.pieces) parts.push(this.update(structure, split.pieces, split.firstChunk));
      else this.forget(split.firstChunk);
    const count = parts.reduce((sum, { edges }) => sum + edges.length / WORDS, 0);
    const [corners, normals] = [new Float32Array(NORMAL * count), new Float32Array(3 * count)];
    const [chunks, wear] = [new Uint32Array(count), new Float32Array(count)];
    let next = 0;
    for (const { edges, firstChunk } of parts) {
      const words = new Uint32Array(edges.buffer, edges.byteOffset, edges.length);
      for (let at = 0; at < edges.length; at += WORDS, next++) {
        corners.set(edges.subarray(at, at + NORMAL), NORMAL * next);
        normals.set(edges.subarray(at + NORMAL, at + CHUNK), 3 * next);
        chunks[next] = firstChunk + words[at + CHUNK];
        wear[next] = edges[at + WEAR];
      }
    }
    return { corners, normals, chunks, wear, color: parts[0].color };
  }

  clear(): void {
    for (const firstChunk of this.sets.keys()) this.forget(firstChunk);
  }

  private forget(firstChunk: number): void {
    c.cracksDestroy(this.sets.get(firstChunk) ?? null);
    this.sets.delete(firstChunk);
  }

  private update(
    structure: Handle,
    breakable: Address,
    firstChunk: number,
  ): { edges: Float32Array; color: number[]; firstChunk: number } {
    const cracks = this.sets.get(firstChunk) ?? c.cracksCreate(breakable);
    this.sets.set(firstChunk, cracks);
    c.cracksUpdate(cracks, structure, firstChunk);
    return { ...c.cracksGetInfo(cracks), firstChunk };
  }
}
