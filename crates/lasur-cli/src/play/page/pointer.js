/** The pointer and the keys on the picture: they orbit a mesh, or else are the shader's mouse. */

/** @import { Frame, Mouse, Pair } from "./api.js" */
/** @import { Frames } from "./frames.js" */

import { clamp, element, round, say } from "./dom.js";
import { locate } from "./stage.js";

const DEGREES_PER_PIXEL = 0.4;
/** @type {Record<string, Pair>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HINTS = {
  orbit: "Drag or use the arrows to orbit. The wheel, + and − move closer and away. Home resets.",
  mouse: "The shader follows the pointer or the arrows. A click or Enter leaves it there. Home resets.",
};

const paper = element("paper");

/** @param {Frame} facts */
export function describe({ orbit, readsMouse }) {
  const role = orbit ? "orbit" : readsMouse ? "mouse" : null;
  if (role) paper.dataset.pointer = role;
  else delete paper.dataset.pointer;
  paper.tabIndex = role ? 0 : -1;
  say(element("hint"), role ? HINTS[role] : "");
}

/** @param {Frames} frames */
export function listen(frames) {
  /** @type {Mouse | null} Where the mouse goes back to when the pointer leaves. */
  let pinned = null;
  /** @type {Pair | null} */
  let dragged = null;

  /** @type {(position: Pair, button?: boolean) => void} */
  const point = ([x, y], button) => {
    if (!frames.facts?.readsMouse) return;
    const [last, position] = [frames.look.mouse, /** @type {Pair} */ ([x, y].map((at) => round(clamp(at, -1, 2), 4)))];
    const press = button ? position : (last?.press ?? null);
    frames.look.mouse = { position, press, isHeld: button ?? last?.isHeld ?? false };
    frames.change();
  };
  /** @type {(yaw: number, pitch: number, zoom: number) => void} */
  const turn = (yaw, pitch, zoom) => {
    const last = frames.look.orbit ?? frames.facts?.orbit;
    if (!last || !frames.facts?.orbit) return;
    frames.look.orbit = {
      yaw: round((last.yaw + yaw) % 360, 2),
      pitch: round(clamp(last.pitch + pitch, -89, 89), 2),
      distance: round(clamp(last.distance * zoom, 1.2, 100), 3),
    };
    frames.change();
  };

  paper.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    paper.setPointerCapture(event.pointerId);
    dragged = [event.clientX, event.clientY];
    point(locate(event), true);
  });
  paper.addEventListener("pointermove", (event) => {
    if (dragged) {
      turn((dragged[0] - event.clientX) * DEGREES_PER_PIXEL, (event.clientY - dragged[1]) * DEGREES_PER_PIXEL, 1);
      dragged = [event.clientX, event.clientY];
    }
    point(locate(event));
  });
  paper.addEventListener("lostpointercapture", () => {
    dragged = null;
    if (frames.look.mouse) point(frames.look.mouse.position, false);
    pinned = frames.look.mouse;
  });
  paper.addEventListener("pointerleave", () => {
    if (dragged || frames.look.mouse === pinned) return;
    frames.look.mouse = frames.facts?.readsMouse ? pinned : null;
    frames.change();
  });
  const wheel = (/** @type {WheelEvent} */ event) => {
    if (!frames.facts?.orbit) return;
    event.preventDefault();
    turn(0, 0, Math.exp(clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200) / 1000));
  };
  paper.addEventListener("wheel", wheel, { passive: false });

  paper.addEventListener("keydown", (event) => {
    const [[x, y], step] = [frames.look.mouse?.position ?? [0.5, 0.5], event.shiftKey ? 5 : 1];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) {
      const [across, down] = ARROWS[event.key].map((direction) => direction * step);
      if (frames.facts?.orbit) turn(-5 * across, 5 * down, 1);
      else point([clamp(x + across / 50, 0, 1), clamp(y + down / 50, 0, 1)]);
    } else if (["+", "=", "-"].includes(event.key)) {
      turn(0, 0, event.key === "-" ? 1.1 : 1 / 1.1);
    } else if (event.key === "Enter") {
      point([x, y], !frames.look.mouse?.isHeld);
    } else if (event.key === "Home") {
      frames.look.mouse = frames.look.orbit = null;
      frames.change();
    } else {
      return;
    }
    pinned = frames.look.mouse;
    event.preventDefault();
  });
}
