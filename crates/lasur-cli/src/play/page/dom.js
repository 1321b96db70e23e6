/** Finding and making elements. Text only ever goes in as text. */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (found instanceof kind) return found;
  throw new Error(`the page has no ${kind.name} #${id}`);
}

/** @param {string} id */
export const element = (id) => byId(id, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 */
export function make(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * Leaves alone the text that is there already, and so its selection.
 * @param {HTMLElement} target
 * @param {string} text
 */
export function say(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Gives a parent these children. Those that it has stay where they are, and so keep the focus or a drag.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 */
export function arrange(parent, children) {
  const wanted = new Set(/** @type {Element[]} */ (children));
  for (const old of [...parent.children]) if (!wanted.has(old)) old.remove();
  children.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

/**
 * Moves a slider, and colours its track up to there.
 * @param {HTMLInputElement} slider
 * @param {number} value
 */
export function slide(slider, value) {
  const [least, most] = [Number(slider.min), Number(slider.max)];
  slider.valueAsNumber = value;
  slider.style.setProperty("--share", String((slider.valueAsNumber - least) / (most - least) || 0));
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {ImageData} image
 */
export function paint(canvas, image) {
  const { width, height } = image;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(value: number, places: number) => number} */
export const round = (value, places) => Number(value.toFixed(places));

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  say(element("toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => say(element("toast"), ""), 2000);
}

/**
 * Copies an element's text, or where the browser refuses, selects it.
 * @param {HTMLElement} source
 */
export async function copy(source) {
  try {
    await navigator.clipboard.writeText(source.textContent ?? "");
    toast("Copied");
  } catch {
    getSelection()?.selectAllChildren(source);
    toast("The command is selected, for you to copy");
  }
}
