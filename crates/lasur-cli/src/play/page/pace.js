/** How many pixels a draft can have and stay fluid. */

/** @import { Frame } from "./api.js" */

/** Below the first, a picture shrinks only if it would otherwise stutter badly. */
const [FEW_PIXELS, FEWEST_PIXELS, STUTTER] = [2 ** 17, 2 ** 13, 150];
/** Feedback starts over at another size, so that is settled within its first frames. */
const SETTLING_FRAMES = 40;

export class Pace {
  #budget = 2 ** 20;
  #area = 0;
  /** How many frames in a row were quick, or below 0 slow. */
  #streak = 0;
  /** It doubles with each retreat, so that two sizes do not take turns. */
  #proof = 4;
  #hasFeedback = false;

  /** @param {number} shown The pixels that the picture has on the screen. */
  pixels(shown) {
    return Math.ceil(this.#hasFeedback ? this.#budget : Math.min(this.#budget, 2 ** Math.ceil(Math.log2(shown + 1))));
  }

  /**
   * @param {Frame} facts
   * @param {number} took Milliseconds from asking to showing.
   * @param {number} allowed
   */
  note(facts, took, allowed) {
    const area = facts.source[0] * facts.source[1];
    // The first frame at a size pays for resizing or a decoder's start.
    const isTypical = (area === this.#area && !facts.hasCompiled && !facts.isBehind) || took > 1000;
    [this.#area, this.#hasFeedback] = [area, facts.hasFeedback];
    if (!isTypical || (facts.hasFeedback && facts.frame - facts.frames[0] > SETTLING_FRAMES)) return;
    const verdict = took > allowed * 1.2 ? -1 : took < allowed * 0.45 ? 1 : 0;
    this.#streak = Math.sign(this.#streak) === verdict ? this.#streak + verdict : verdict;
    if (this.#streak <= (took > STUTTER * 2 ? -1 : -3)) {
      const least = took > STUTTER ? FEWEST_PIXELS : Math.min(FEW_PIXELS, this.#budget);
      this.#budget = Math.max(area * Math.max(Math.min(0.51, (2 * allowed) / took), 1 / 16), least);
      [this.#streak, this.#proof] = [0, Math.min(this.#proof * 2, 64)];
    } else if (this.#streak >= this.#proof) {
      [this.#budget, this.#streak] = [Math.max(this.#budget, area * 2.05), 0];
    }
  }
}
