/** Requests to `lasur play`, and the shapes of its answers. */

/**
 * @typedef {[number, number]} Pair
 * @typedef {{ isError: boolean, text: string }} Diagnostic
 * @typedef {{ isFailure: true, diagnostics: Diagnostic[], version: number, stale?: string[] }} Failure
 * @typedef {{ position: Pair, press: Pair | null, isHeld: boolean }} Mouse
 * @typedef {{ yaw: number, pitch: number, distance: number }} Orbit
 * @typedef {{ name: string, filter: string | null, to: string | null, format: string | null }} About
 */

/**
 * All that has been changed on the page. What is null is as the command line has it.
 * @typedef {object} Look
 * @property {string | null} filter
 * @property {string | null} to
 * @property {{ id: string, value: number[] }[]} edits
 * @property {Mouse | null} mouse
 * @property {Orbit | null} orbit
 * @property {number | null} duration
 */

/**
 * @typedef {object} Knob
 * @property {string} id
 * @property {string} name
 * @property {string | null} label
 * @property {"slider" | "colour" | "switch" | "menu"} kind
 * @property {number[]} value
 * @property {number[]} least
 * @property {number[]} most
 * @property {[number, string][]} choices
 * @property {boolean} isWhole
 * @property {boolean} isDefine
 * @property {boolean} isSet Whether `--set` gives it its value.
 *
 * @typedef {{ id: string, name: string, role: string | null, description: string | null, knobs: Knob[] }} Group
 */

/**
 * @typedef {object} Frame
 * @property {undefined} [isFailure]
 * @property {number} version That of the files.
 * @property {number} took Milliseconds of compiling and rendering.
 * @property {boolean} hasCompiled
 * @property {number} frame
 * @property {boolean} isBehind Whether feedback has yet to reach the frame that was asked for.
 * @property {Pair} frames The first, and the one after the last.
 * @property {Pair} times When those start.
 * @property {number | null} usualLength Seconds, if its shaders move.
 * @property {boolean} hasLength
 * @property {boolean} hasFeedback
 * @property {boolean} readsMouse
 * @property {Orbit | null} orbit
 * @property {Pair} size
 * @property {Pair} position Where the source lies in it.
 * @property {Pair} source The size that the source has there.
 * @property {Pair} full The size that the source has in an export.
 * @property {Group[]} groups
 * @property {string | null} filter
 * @property {string | null} to
 * @property {string} command
 * @property {Diagnostic[]} diagnostics
 */

const TAB = Math.random().toString(36).slice(2);

/**
 * Gives an answer's facts, and the bytes after them. New work cancels that before it on its channel.
 * @template T
 * @param {string} path
 * @param {object} [wish]
 * @param {{ channel?: string, signal?: AbortSignal }} [options]
 * @returns {Promise<[T, Uint8ClampedArray<ArrayBuffer>]>}
 */
export async function ask(path, wish = {}, { channel = path, signal } = {}) {
  const body = JSON.stringify({ ...wish, channel: `${TAB} ${channel}` });
  const response = await fetch(path, { method: "POST", body, signal });
  if (!response.ok) throw new Error(await response.text());
  const bytes = await response.arrayBuffer();
  const length = new DataView(bytes).getUint32(0, true);
  const facts = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  return [facts, new Uint8ClampedArray(bytes, 4 + length)];
}

/** @param {Diagnostic[]} diagnostics */
export const textOf = (diagnostics) => diagnostics.map(({ text }) => text).join("\n\n");
