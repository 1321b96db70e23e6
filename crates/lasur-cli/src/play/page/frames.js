/** Asks for frames: drafts while anything moves, one at a time and always the latest, and then the export's own. */

/** @import { Failure, Frame, Look } from "./api.js" */

import { ask } from "./api.js";
import { Pace } from "./pace.js";

/** Milliseconds of rest before the picture sharpens, for a fluid frame, and before a stale draft is given up. */
const [REST, FLUID, PATIENCE] = [200, 33, 200];
/** A larger picture would stall the page, and is shown smaller. */
const MAX_PIXELS = 2 ** 25;
/** One with more takes long enough to arrive that it would hold up a drag which has only paused. */
const MANY_PIXELS = 2 ** 21;
/** Feedback takes every step, so it plays slower where it cannot keep up. */
const MAX_STEPS = 3;

/**
 * @typedef {{ facts: Frame, image: ImageData }} Picture
 * @typedef {Picture & { isExact: boolean, before: Picture | null }} Shown
 *
 * @typedef {object} Viewer
 * @property {() => number} pixels Those that the picture has on the screen.
 * @property {(shown: Shown) => void} show
 * @property {(failure: Failure) => void} fail
 * @property {(share: number) => void} catchUp
 */

export class Frames {
  /** @type {Look} */
  look = { filter: null, to: null, edits: [], mouse: null, orbit: null, duration: null };
  frame = 0;
  compares = false;
  /** @type {Frame | null} Those of the last good frame. */
  facts = null;

  #viewer;
  #pace = new Pace();
  /** @type {{ since: number, isExact: boolean, abort: AbortController } | null} */
  #flight = null;
  #isStale = false;
  #hasFailed = false;
  #patience = PATIENCE;
  #timer = 0;
  /** @type {{ time: number, frame: number } | null} While it plays, when it was at which frame. */
  #clock = null;
  /** @type {Picture & { key: string } | null} */
  #before = null;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    const tick = () => {
      requestAnimationFrame(tick);
      this.#step();
    };
    tick();
  }

  get isPlaying() {
    return this.#clock !== null;
  }

  /** @param {boolean} plays */
  play(plays) {
    this.#clock = plays ? { time: performance.now(), frame: this.frame } : null;
    // What is on show stays, and not the frame that was on its way.
    if (!plays && this.facts && !this.facts.hasFeedback) this.frame = this.facts.frame;
    if (this.#flight?.isExact || plays) this.change();
    else if (!this.#flight) this.#rest();
  }

  /** @param {number} frame */
  seek(frame) {
    this.frame = frame;
    this.#clock &&= { time: performance.now(), frame };
    this.change();
  }

  /** Says that the look has changed. What is urgent does not wait for the draft that is on its way. */
  change(isUrgent = false) {
    this.#isStale = true;
    document.body.dataset.state = this.#hasFailed ? "error" : "busy";
    clearTimeout(this.#timer);
    const flight = this.#flight;
    const isWorthIt = flight && !isUrgent && (!flight.isExact || this.facts?.hasFeedback);
    const wait = isWorthIt ? flight.since + this.#patience - performance.now() : 0;
    if (wait > 0) {
      this.#timer = setTimeout(() => this.change(), wait);
      return;
    }
    // Otherwise a drag on a slow job might never show a frame.
    if (isWorthIt) this.#patience *= 2;
    void this.#request(false);
  }

  #rest() {
    clearTimeout(this.#timer);
    if (this.#hasFailed) return;
    const isDragged = () => document.querySelector("input:active, #paper:active") !== null;
    const mustWait = () => (this.#area() > MANY_PIXELS || this.facts?.hasFeedback) && isDragged();
    this.#timer = setTimeout(() => (mustWait() ? this.#rest() : void this.#request(true)), REST);
  }

  #area() {
    return this.facts ? this.facts.full[0] * this.facts.full[1] : 0;
  }

  #rate() {
    return this.facts ? (this.facts.frames[1] - this.facts.frames[0]) / (this.facts.times[1] - this.facts.times[0]) : 1;
  }

  /** Moves on to the frame that is due, and tells whether that is another. */
  #advance() {
    if (!this.#clock || !this.facts) return false;
    const [now, rate, [first, end]] = [performance.now(), this.#rate(), this.facts.frames];
    const due = this.#clock.frame + Math.floor(((now - this.#clock.time) * rate) / 1000);
    if (due <= this.frame) return false;
    const reached = Math.min(due, this.frame + (this.facts.hasFeedback ? MAX_STEPS : Math.ceil(rate / 2)));
    this.frame = reached < end ? reached : first;
    if (this.frame !== due) this.#clock = { time: now, frame: this.frame };
    return true;
  }

  #step() {
    if (!this.#flight && !this.#hasFailed && this.#advance()) void this.#request(false);
  }

  /** @param {boolean} isExact */
  async #request(isExact) {
    this.#flight?.abort.abort();
    const flight = (this.#flight = { since: performance.now(), isExact, abort: new AbortController() });
    this.#isStale = false;
    clearTimeout(this.#timer);
    this.#advance();
    const isHuge = this.#area() > MAX_PIXELS;
    const pixels = isExact ? (isHuge ? MAX_PIXELS : null) : this.#pace.pixels(this.#viewer.pixels());
    const wish = { look: structuredClone(this.look), frame: this.frame, pixels };
    const outcome = await this.#fetch(wish, flight.abort.signal).catch((/** @type {Error} */ error) => {
      const text = error instanceof TypeError ? "`lasur play` does not answer." : error.message;
      return /** @type {Failure} */ ({ isFailure: true, diagnostics: [{ isError: true, text }] });
    });
    if (flight !== this.#flight) return;
    this.#flight = null;
    this.#hasFailed = "isFailure" in outcome;
    if ("isFailure" in outcome) this.#viewer.fail(outcome);
    else this.#arrive(outcome, flight, wish.frame);

    // The viewer may have changed the look, and so have asked already.
    if (this.#flight) return;
    if (this.#isStale) this.change();
    else if (this.isPlaying) this.#step();
    else if (this.#hasFailed) return;
    else if (this.facts?.isBehind) void this.#request(isExact);
    else if (!isExact || this.facts?.frame !== this.frame) this.#rest();
  }

  /**
   * @param {{ facts: Frame, image: ImageData | null, before: Picture | null }} outcome
   * @param {{ since: number, isExact: boolean }} flight
   * @param {number} wanted
   */
  #arrive({ facts, image, before }, { since, isExact }, wanted) {
    const took = performance.now() - since;
    this.facts = facts;
    // The job has fewer frames than it had, or its feedback has started over.
    if (this.frame === wanted && facts.frame !== wanted && (!facts.isBehind || this.isPlaying)) {
      this.frame = facts.frame;
      this.#clock &&= { time: performance.now(), frame: facts.frame };
    }
    if (!isExact) {
      this.#patience = Math.max(PATIENCE, 2 * took);
      this.#pace.note(facts, took, this.isPlaying ? Math.max(FLUID, 1000 / this.#rate()) : FLUID);
    }
    if (image) this.#viewer.show({ facts, image, before, isExact });
    if (facts.isBehind && !this.isPlaying) this.#viewer.catchUp(facts.frame / wanted);
  }

  /**
   * @param {{ look: Look, frame: number, pixels: number | null }} wish
   * @param {AbortSignal} signal
   */
  async #fetch(wish, signal) {
    /** @type {(wish: object, channel: string) => Promise<[Frame | Failure, Uint8ClampedArray<ArrayBuffer>]>} */
    const frame = (wish, channel) => ask("frame", wish, { channel, signal });
    const [facts, bytes] = await frame(wish, "after");
    if (facts.isFailure) return facts;
    const image = bytes.length ? new ImageData(bytes, ...facts.size) : null;
    if (!this.compares || !image) return { facts, image, before: null };

    // The filter's own values do not change what was there before it.
    const edits = wish.look.edits.filter(({ id }) => !/^(filter|to):/.test(id));
    const key = JSON.stringify([{ ...wish.look, edits }, facts.frame, facts.source, facts.version]);
    while (this.#before?.key !== key) {
      const [own, bytes] = await frame({ ...wish, frame: facts.frame, isBefore: true }, "before");
      if (own.isFailure) return own;
      if (!own.isBehind) this.#before = { key, facts: own, image: new ImageData(bytes, ...own.size) };
    }
    return { facts, image, before: this.#before };
  }
}
