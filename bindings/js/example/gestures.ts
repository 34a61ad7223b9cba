// A click becomes a ray, and a drag the plane that it sweeps.
import * as THREE from "three";

/** A drag of fewer pixels is a click. */
const LEAST_DRAG = 12;

export interface Stroke {
  point: THREE.Vector3;
  normal: THREE.Vector3;
}

export interface Gestures {
  click(ray: THREE.Raycaster): void;
  drag(stroke: Stroke): void;
}

function rayAt({ clientX, clientY }: PointerEvent, camera: THREE.Camera): THREE.Raycaster {
  const ray = new THREE.Raycaster();
  ray.setFromCamera(new THREE.Vector2((2 * clientX) / innerWidth - 1, 1 - (2 * clientY) / innerHeight), camera);
  return ray;
}

const between = (from: PointerEvent, to: PointerEvent): THREE.Vector2 =>
  new THREE.Vector2(to.clientX - from.clientX, to.clientY - from.clientY);

function draw(line: HTMLElement, from: PointerEvent, to: PointerEvent): void {
  const span = between(from, to);
  line.hidden = span.length() < LEAST_DRAG;
  const [left, top, width] = [from.clientX, from.clientY, span.length()].map((pixels) => `${pixels}px`);
  Object.assign(line.style, { left, top, width, transform: `rotate(${span.angle()}rad)` });
}

export function listen(canvas: HTMLElement, line: HTMLElement, camera: THREE.Camera, gestures: Gestures): void {
  let start: PointerEvent | null = null;
  canvas.addEventListener("pointerdown", (event) => (start = event.button === 0 && event.isPrimary ? event : null));
  canvas.addEventListener("pointermove", (event) => start && draw(line, start, event));
  canvas.addEventListener("pointerup", (event) => {
    const from = start;
    start = null;
    line.hidden = true;
    if (!from) return;
    if (between(from, event).length() < LEAST_DRAG) return gestures.click(rayAt(event, camera));
    const [first, last] = [rayAt(from, camera).ray, rayAt(event, camera).ray];
    gestures.drag({ point: first.origin, normal: first.direction.cross(last.direction).normalize() });
  });
}
