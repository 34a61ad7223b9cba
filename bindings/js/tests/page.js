// Opens the example in headless Chromium, where frames pass only when they are asked for.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

const root = process.env.SUNDER_ROOT;
const { serveExample } = await import(`${root}/build/bindings/js/tools/server.js`);
const FRAME_MILLISECONDS = 200;

/** Runs in the page. Drawing in software is slow, so only the last of a run of frames is drawn. */
function takeOverFrames(milliseconds) {
  let [waiting, time, isSkipped] = [[], 0, false];
  globalThis.requestAnimationFrame = (callback) => waiting.push(callback);
  for (const name of ["drawElements", "drawArrays", "clear"]) {
    const draw = WebGL2RenderingContext.prototype[name];
    WebGL2RenderingContext.prototype[name] = function (...values) {
      if (!isSkipped) draw.apply(this, values);
    };
  }
  globalThis.pass = (seconds, draws) => {
    for (let left = Math.round((1000 * seconds) / milliseconds); left > 0; left--) {
      isSkipped = left > 1 || !draws;
      time += milliseconds;
      for (const callback of waiting.splice(0)) callback(time);
    }
  };
}

export async function openExample(viewport, sunder) {
  const server = await serveExample(root, 0, sunder);
  const origin = `http://127.0.0.1:${server.address().port}`;
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-quic", "--enable-unsafe-swiftshader"] });
  const page = await browser.newPage({ viewport });
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on(
    "request",
    (request) => /^http/.test(request.url()) && !request.url().startsWith(origin) && problems.push(request.url()),
  );
  await page.addInitScript(takeOverFrames, FRAME_MILLISECONDS);
  await page.goto(origin);
  await page.waitForSelector("[aria-pressed=true]");

  const pixel = (x, y) => [x * viewport.width, y * viewport.height];
  const pass = (seconds, draws = false) => page.evaluate((values) => globalThis.pass(...values), [seconds, draws]);
  return {
    ...{ page, problems, origin, pass },
    status: () => page.textContent("#status"),
    /** Places are shares of the window's width and height. */
    click: (x, y) => page.mouse.click(...pixel(x, y)),
    async drag(from, to, button = "left") {
      await page.mouse.move(...pixel(...from));
      await page.mouse.down({ button });
      await page.mouse.move(...pixel(...to));
      await page.mouse.up({ button });
    },
    async drop(name, bytes) {
      const dataTransfer = await page.evaluateHandle(
        ([name, base64]) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name));
          return transfer;
        },
        [name, Buffer.from(bytes).toString("base64")],
      );
      await page.dispatchEvent("canvas", "drop", { dataTransfer });
      const isAnswered = (name) => (globalThis.pass(0.2), document.body.textContent.includes(name));
      await page.waitForFunction(isAnswered, name, { polling: 100 });
    },
    async screenshot(path) {
      await pass(0.2, true);
      return page.screenshot({ path });
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}
