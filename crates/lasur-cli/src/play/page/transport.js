/** Play, pause, scrub and length. */

/** @import { Frame } from "./api.js" */
/** @import { Frames } from "./frames.js" */

import { byId, clamp, element, round, say, slide } from "./dom.js";

const [button, scrub, length] = [element("play"), byId("scrub", HTMLInputElement), byId("length", HTMLInputElement)];

export class Transport {
  #frames;
  /** Whether the length is only that which the page gives to what moves for ever. */
  #isUsual = false;
  /** Whether it plays what has frames to play. */
  #wantsToPlay = !matchMedia("(prefers-reduced-motion: reduce)").matches;

  /** @param {Frames} frames */
  constructor(frames) {
    this.#frames = frames;
    button.addEventListener("click", () => this.toggle());
    scrub.addEventListener("input", () => this.#seek(scrub.valueAsNumber));
    length.addEventListener("change", () => {
      if (!length.value || !length.checkValidity()) return;
      [frames.look.duration, this.#isUsual] = [length.valueAsNumber, false];
      frames.change();
    });
  }

  toggle() {
    if (!element("transport").hidden) this.play(!this.#frames.isPlaying);
  }

  /** @param {boolean} plays */
  play(plays) {
    this.#wantsToPlay = plays;
    this.#follow(plays);
  }

  /** @param {number} frames */
  step(frames) {
    this.#seek(clamp(this.#frames.frame + frames, Number(scrub.min), Number(scrub.max)));
  }

  /** @param {number} frame */
  #seek(frame) {
    if (this.#frames.isPlaying) this.play(false);
    slide(scrub, frame);
    this.#frames.seek(frame);
  }

  /** @param {boolean} plays */
  #follow(plays) {
    button.ariaLabel = plays ? "Pause" : "Play";
    if (plays !== this.#frames.isPlaying) this.#frames.play(plays);
  }

  /** @param {Frame} facts */
  show({ frame, frames: [first, end], times: [start, stop], usualLength, hasLength }) {
    if ((this.#isUsual || !hasLength) && this.#frames.look.duration !== usualLength) {
      [this.#frames.look.duration, this.#isUsual] = [usualLength, usualLength !== null];
      this.#frames.change();
    }
    const hasFrames = end - first > 1;
    element("transport").hidden = !hasFrames && this.#frames.look.duration === null;
    this.#follow(hasFrames && this.#wantsToPlay);
    [scrub.min, scrub.max] = [String(first), String(end - 1)];
    slide(scrub, this.#frames.frame);
    const time = `${(start + ((stop - start) * (frame - first)) / (end - first)).toFixed(2)} s`;
    say(element("time"), time);
    // A screen reader would otherwise call out every frame.
    scrub.ariaValueText = this.#frames.isPlaying ? "playing" : `${time}, frame ${frame}`;
    if (document.activeElement !== length) length.valueAsNumber = round(stop - start, 2);
  }
}
