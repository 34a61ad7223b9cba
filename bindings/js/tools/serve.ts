// ./dev web [PORT]
import type { AddressInfo } from "node:net";
import { serveExample } from "./server.js";

try {
  const server = await serveExample(".", Number(process.argv[2] ?? 8080));
  console.log(`The example is at http://127.0.0.1:${(server.address() as AddressInfo).port}/ until you press Ctrl+C.`);
} catch (error) {
  console.error(`${(error as Error).message}\nGive another port, as in: ./dev web 8090`);
  process.exitCode = 1;
}
