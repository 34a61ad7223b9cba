// Serves the example page, and the modules that it imports, to this computer alone.
import { readFile } from "node:fs/promises";
import { createServer, type Server, type ServerResponse } from "node:http";
import { extname, join, resolve, sep } from "node:path";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
};

/** Each address's beginning with its folder, the most specific first. */
type Mounts = [prefix: string, folder: string][];

async function answer(mounts: Mounts, address: string, response: ServerResponse): Promise<void> {
  const path = decodeURIComponent(new URL(address, "http://localhost").pathname).replace(/^\/$/, "/index.html");
  const [prefix, folder] = mounts.find(([start]) => path.startsWith(start)) as Mounts[number];
  const file = join(folder, path.slice(prefix.length));
  if (!file.startsWith(folder + sep) || !TYPES[extname(file)]) throw new Error("not served");
  const content = await readFile(file);
  response.writeHead(200, { "content-type": TYPES[extname(file)], "cache-control": "no-cache" }).end(content);
}

/** `root` is the checkout, and `sunder` the folder of the package that the page gets. */
export function serveExample(root: string, port: number, sunder = join(root, "bindings/js")): Promise<Server> {
  const mounts: Mounts = [
    ["/modules/sunder/dist/", resolve(sunder, "dist")],
    ["/modules/three/", resolve(root, "node_modules/three")],
    ["/modules/rapier/", resolve(root, "node_modules/@dimforge/rapier3d-compat")],
    ["/scripts/", resolve(root, "bindings/js/build/clients/bindings/js/example")],
    ["/", resolve(root, "bindings/js/example")],
  ];
  const server = createServer((request, response) => {
    answer(mounts, request.url ?? "/", response).catch(() => response.writeHead(404).end("Not found"));
  });
  return new Promise((listening, failed) =>
    server.once("error", failed).listen(port, "127.0.0.1", () => listening(server)),
  );
}
