// Drives the sandbox's real window under Xvfb. It finds widgets and waits on the window's own trace.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { clearTimeout, setTimeout } from "node:timers";
import { LSAN_OPTIONS, TOOL, temporary } from "./support.js";

const PATIENCE_MS = Number(process.env.SUNDER_PATIENCE_MS ?? 120000);

/** Runs `sunder view` with `words`, and resolves to its window. The window and its display close with the test. */
export async function openWindow(test, ...words) {
  const server = spawn(
    "Xvfb",
    ["-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset", "-r", "-fbdir", temporary("")],
    {
      stdio: ["ignore", "pipe", "ignore"],
    },
  );
  test.after(() => server.kill());
  const [number] = await once(createInterface(server.stdout), "line");
  const env = { ...process.env, DISPLAY: `:${number}`, SDL_VIDEODRIVER: "x11", LSAN_OPTIONS };
  const window = new Window(spawn(TOOL, ["view", ...words, "--trace"], { env }), env);
  test.after(() => window.child.kill("SIGKILL"));
  await window.until((state) => state.idle && !state.busy);
  window.xdotool("search", "--sync", "--onlyvisible", "--name", "Sunder", "windowfocus", "--sync");
  return window;
}

class Window {
  state = { widgets: {} };
  errors = "";

  constructor(child, env) {
    Object.assign(this, { child, env, closed: once(child, "close") });
    child.stderr.on("data", (text) => (this.errors += text));
    child.on("close", () => this.wake?.());
    createInterface(child.stdout).on("line", (line) => {
      this.state = JSON.parse(line);
      this.wake?.();
    });
  }

  xdotool(...words) {
    execFileSync("xdotool", words.map(String), { env: this.env });
  }

  /** The red, green and blue of each pixel of a widget, from the XWD file that is Xvfb's screen. */
  pixels(label) {
    const screen = readFileSync(temporary("Xvfb_screen0"));
    const start = screen.readUInt32BE(0) + 12 * screen.readUInt32BE(76);
    const [x, y, width, height] = this.state.widgets[label].map(Math.floor);
    return Array.from({ length: width * height }, (_, i) => {
      const at = start + (y + Math.floor(i / width)) * screen.readUInt32BE(48) + 4 * (x + (i % width));
      return [screen[at + 2], screen[at + 1], screen[at]];
    });
  }

  async until(holds) {
    let isLate = false;
    const timer = setTimeout(() => ((isLate = true), this.wake()), PATIENCE_MS).unref();
    while (!holds(this.state)) {
      const isOver = isLate || this.child.exitCode !== null || this.child.signalCode;
      assert.ok(!isOver, `timed out waiting for ${holds} in ${JSON.stringify(this.state)}\n${this.errors}`);
      await new Promise((resolve) => (this.wake = resolve));
    }
    clearTimeout(timer);
    return this.state;
  }

  /** Sends input that ends with `releases` releases of keys or buttons, and waits until the window is idle. */
  async send(releases, ...words) {
    const wanted = this.state.releases + releases;
    this.xdotool(...words);
    await this.until((state) => state.releases >= wanted && state.idle && !state.busy);
    return this.state;
  }

  /** A point within a widget, given as fractions of its width and height. */
  async pointIn(label, across = 0.5, down = 0.5) {
    const [x, y, width, height] = (await this.until((state) => state.widgets[label])).widgets[label];
    return [Math.round(x + across * width), Math.round(y + down * height)];
  }

  async click(label, across, down) {
    return this.send(1, "mousemove", ...(await this.pointIn(label, across, down)), "click", 1);
  }

  async drag(label, from, to) {
    const [start, end] = [await this.pointIn(label, ...from), await this.pointIn(label, ...to)];
    return this.send(1, "mousemove", ...start, "mousedown", 1, "mousemove", ...end, "mouseup", 1);
  }

  async choose(combo, item) {
    await this.click(combo);
    return this.click(item);
  }

  key(keys) {
    return this.send(keys.split("+").length, "key", keys);
  }

  /** Answers the dialog that a button opens. */
  async file(button, name) {
    await this.click(button);
    this.xdotool("type", name);
    return this.key("Return");
  }

  async quit() {
    this.xdotool("key", "ctrl+q");
    assert.equal((await this.closed)[0], 0, this.errors);
  }
}
