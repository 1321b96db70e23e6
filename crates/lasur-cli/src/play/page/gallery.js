/** The built-in effects, on the user's own picture. */

/** @import { Failure, Frame, Pair } from "./api.js" */

import { ask } from "./api.js";
import { element, make, paint } from "./dom.js";

/** Milliseconds after a save, so that the picture itself comes first. */
const DELAY = 500;

const strip = element("gallery");

export class Gallery {
  /** @type {{ name: string, button: HTMLElement, canvas: HTMLCanvasElement }[]} The first has no effect. */
  #tiles = [];
  #version = -1;
  #timer = 0;
  /** @type {Frame | null} */
  #facts = null;
  #choose;

  /** @param {(filter: string, isAdded: boolean) => void} choose */
  constructor(choose) {
    this.#choose = choose;
    strip.addEventListener("keydown", (event) => {
      const at = this.#tiles.findIndex(({ button }) => button === document.activeElement);
      const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: this.#tiles.length - 1 }[event.key];
      if (to === undefined) return;
      this.#tiles[to]?.button.focus();
      event.preventDefault();
    });
    // It is one stop for Tab.
    strip.addEventListener("focusin", ({ target }) => {
      for (const { button } of this.#tiles) button.tabIndex = button === target ? 0 : -1;
    });
    strip.addEventListener("wheel", ({ deltaX, deltaY }) => strip.scrollBy(deltaX ? 0 : deltaY, 0), { passive: true });
  }

  /** @param {Frame} facts */
  show(facts) {
    this.#facts = facts;
    for (const { name, button } of this.#tiles) {
      const isOn = name ? facts.groups.some((group) => group.name === name) : (facts.filter ?? "none") === "none";
      if (button.ariaPressed !== String(isOn)) button.ariaPressed = String(isOn);
    }
    this.refresh(facts.version);
  }

  /** @param {number} version That of the files. */
  refresh(version) {
    if (version === this.#version) return;
    clearTimeout(this.#timer);
    // If the server has gone, the picture says so.
    this.#timer = setTimeout(() => this.#draw(version).catch(() => null), this.#version < 0 ? 0 : DELAY);
    this.#version = version;
  }

  async #build() {
    /** @type {[{ effects: { name: string, description: string }[] }, unknown]} */
    const [{ effects }] = await ask("effects");
    this.#tiles = [{ name: "", description: "No filter" }, ...effects].map(({ name, description }, index) => {
      const canvas = make("canvas", { width: "0", height: "0" });
      const button = make("button", { title: description, tabindex: index ? "-1" : "0" }, canvas, name || "none");
      button.addEventListener("click", ({ shiftKey }) => this.#choose(name && `custom(${name})`, shiftKey));
      return { name, button, canvas };
    });
    strip.replaceChildren(...this.#tiles.map(({ button }) => button));
    if (this.#facts?.version === this.#version) this.show(this.#facts);
  }

  /** @param {number} version */
  async #draw(version) {
    if (!this.#tiles.length) await this.#build();
    for (const { name, canvas } of this.#tiles) {
      if (version !== this.#version) return;
      /** @type {[Failure | { isFailure: undefined, size: Pair }, Uint8ClampedArray<ArrayBuffer>]} */
      const [facts, bytes] = await ask("thumbnail", { effect: name });
      if (!facts.isFailure) paint(canvas, new ImageData(bytes, ...facts.size));
      else if (!name) return;
    }
  }
}
