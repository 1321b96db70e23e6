/** Puts frames on the screen. A frame may reach beyond its source's box, and that box stays where it is. */

/** @import { Frame, Pair } from "./api.js" */
/** @import { Shown } from "./frames.js" */

import { byId, element, make, paint } from "./dom.js";

/** @typedef {{ start: number[], end: number[] }} Extent In fractions of the source's box. */

const [room, paper, split] = [element("room"), element("paper"), byId("split", HTMLInputElement)];
const before = byId("original", HTMLCanvasElement);
/** The one on show, and one of another size. To resize a large canvas would hold up the first draft after it. */
let [after, spare] = [byId("picture", HTMLCanvasElement), make("canvas", { id: "picture" })];

/** @type {Extent} All that has been painted since the last exact frame. */
let extent = { start: [0, 0], end: [1, 1] };
/** @type {Pair} */
let full = [0, 0];
let space = room.getBoundingClientRect();
let scale = 1;

/** @type {(facts: Frame) => Extent} */
const extentOf = ({ position, size, source }) => ({
  start: position.map((offset, axis) => -offset / source[axis]),
  end: position.map((offset, axis) => (size[axis] - offset) / source[axis]),
});

/** @param {number} axis */
const span = (axis) => extent.end[axis] - extent.start[axis];

/** A large picture fits the room, and a tiny one is magnified by whole steps. */
function fit() {
  if (!full[0]) return;
  const most = Math.min(space.width / (full[0] * span(0)), space.height / (full[1] * span(1)));
  scale = most < 1 ? most : most < 3 ? 1 : Math.floor(most);
  paper.classList.toggle("magnified", scale > 1);
  paper.style.width = `${Math.round(full[0] * span(0) * scale)}px`;
  paper.style.height = `${Math.round(full[1] * span(1) * scale)}px`;
}

/** @type {(canvas: HTMLCanvasElement, facts: Frame) => void} */
function place(canvas, facts) {
  const { start, end } = extentOf(facts);
  const [left, top] = start.map((side, axis) => `${(100 * (side - extent.start[axis])) / span(axis)}%`);
  const [width, height] = end.map((side, axis) => `${(100 * (side - start[axis])) / span(axis)}%`);
  Object.assign(canvas.style, { left, top, width, height });
}

/** @param {Shown} shown */
export function show({ facts, image, isExact, before: original }) {
  const own = extentOf(facts);
  const grown = {
    start: own.start.map((side, axis) => Math.min(side, extent.start[axis])),
    end: own.end.map((side, axis) => Math.max(side, extent.end[axis])),
  };
  [extent, full] = [isExact || String(full) !== String(facts.full) ? own : grown, facts.full];
  fit();
  if (after.width !== image.width && (isExact || after.dataset.exact === "true")) {
    after.replaceWith(spare);
    [after, spare] = [spare, after];
  }
  after.dataset.exact = String(isExact);
  paint(after, image);
  // Otherwise it would be collected while the next frame arrives.
  image.data.buffer.transfer(0);
  place(after, facts);
  if (original) {
    paint(before, original.image);
    place(before, original.facts);
  }
  element("before").hidden = element("divider").hidden = !original;
  paper.classList.toggle("compares", !!original);
}

/** Forgets the room that earlier frames took, which those of another filter may not need. */
export function tighten() {
  extent = { start: [0, 0], end: [1, 1] };
}

export function pixels() {
  const area = full[0] ? full[0] * full[1] * scale ** 2 : space.width * space.height;
  return area * devicePixelRatio ** 2;
}

/**
 * Where a point of the window lies in the source's box.
 * @type {(event: MouseEvent) => Pair}
 */
export function locate({ clientX, clientY }) {
  const { x, y, width, height } = paper.getBoundingClientRect();
  return [extent.start[0] + ((clientX - x) / width) * span(0), extent.start[1] + ((clientY - y) / height) * span(1)];
}

new ResizeObserver(() => {
  space = room.getBoundingClientRect();
  fit();
}).observe(room);

const divide = () => room.style.setProperty("--split", `${split.value}%`);
split.addEventListener("input", divide);
divide();
