/** Joins the parts of the page. */

/** @import { About, Failure } from "./api.js" */
/** @import { Shown } from "./frames.js" */

import { ask, textOf } from "./api.js";
import { Controls } from "./controls.js";
import { byId, copy, element, say, sleep } from "./dom.js";
import { Exporter } from "./export.js";
import { Frames } from "./frames.js";
import { Gallery } from "./gallery.js";
import * as pointer from "./pointer.js";
import * as stage from "./stage.js";
import { Transport } from "./transport.js";

/** Milliseconds for which a mistake is not shown, since a file may be half saved or a filter half typed. */
const [SAVING, TYPING] = [80, 500];

/** @type {[About, unknown]} */
const [about] = await ask("about");
const fields = { filter: byId("filter", HTMLTextAreaElement), to: byId("to", HTMLTextAreaElement) };
const FIELDS = /** @type {const} */ (["filter", "to"]);
let [mistakeTimer, typedAt] = [0, -Infinity];

const frames = new Frames({ pixels: stage.pixels, show, fail, catchUp });
const [controls, transport] = [new Controls(frames), new Transport(frames)];
const [gallery, exporter] = [new Gallery(choose), new Exporter(frames, about.format)];

/** @type {(state: "exact" | "draft" | "error", text: string) => void} */
function status(state, text) {
  document.body.dataset.state = state;
  say(element("status"), text);
}

/** @param {Shown} shown */
function show(shown) {
  const { facts, isExact } = shown;
  clearTimeout(mistakeTimer);
  element("mistake").hidden = true;
  stage.show(shown);
  const share = Math.round((100 * facts.source[0]) / facts.full[0]);
  const detail = share < 100 ? `shown at ${share}%` : isExact ? "as exported" : "live";
  status(isExact ? "exact" : "draft", `${(isExact && share === 100 ? facts.size : facts.full).join(" × ")} · ${detail}`);
  say(element("command"), facts.command);
  element("warnings").hidden = !facts.diagnostics.length;
  say(element("warnings-title"), `${facts.diagnostics.length} warning${facts.diagnostics.length > 1 ? "s" : ""}`);
  say(element("warnings-text"), textOf(facts.diagnostics));
  // A field shows what the controls have written into it.
  for (const name of FIELDS.filter((name) => document.activeElement !== fields[name])) {
    const isEdited = frames.look.edits.some(({ id }) => id.startsWith(name));
    const text = (isEdited ? facts[name] : (frames.look[name] ?? about[name])) ?? "";
    if (fields[name].value !== text) fields[name].value = text;
  }
  controls.show(facts.groups);
  gallery.show(facts);
  pointer.describe(facts);
  transport.show(facts);
  if ((frames.look.mouse && !facts.readsMouse) || (frames.look.orbit && !facts.orbit)) {
    frames.look.mouse = frames.look.orbit = null;
    frames.change();
  }
  document.dispatchEvent(new CustomEvent("frame", { detail: facts }));
}

/** @param {Failure} failure */
function fail({ diagnostics, stale = [], version }) {
  clearTimeout(mistakeTimer);
  if (stale.length) {
    controls.forget((id) => stale.includes(id));
    frames.change();
    return;
  }
  mistakeTimer = setTimeout(
    () => {
      const count = diagnostics.filter(({ isError }) => isError).length;
      const title = count > 1 ? `${count} errors` : "Error";
      say(element("mistake-title"), frames.facts ? `${title} · showing the last good frame` : title);
      say(element("mistake-text"), textOf(diagnostics));
      element("mistake").hidden = false;
      status("error", title);
      if (version !== undefined) gallery.refresh(version);
    },
    Math.max(SAVING, typedAt + TYPING - performance.now()),
  );
}

/** @param {number} share */
function catchUp(share) {
  status("draft", `Running the frames before this one · ${Math.round(100 * share)}%`);
}

/**
 * A field's text takes the place of its filter, and of the values that the controls gave that.
 * @param {"filter" | "to"} name
 */
function adopt(name) {
  frames.look[name] = fields[name].value;
  controls.forget((id) => id.startsWith(name));
  stage.tighten();
}

/** @type {(filter: string, isAdded: boolean) => void} */
function choose(filter, isAdded) {
  for (const name of about.to === null ? FIELDS.slice(0, 1) : FIELDS) {
    const kept = isAdded ? fields[name].value.trim().replace(/^none$/, "") : "";
    if (isAdded && name === "to" && !fields.to.value) continue;
    fields[name].value = isAdded || name === "filter" ? `${kept} ${filter}`.trim() : "";
    adopt(name);
  }
  frames.change();
}

function compare() {
  element("compare").ariaPressed = String((frames.compares = !frames.compares));
  frames.change();
}

function openExport() {
  if (frames.isPlaying) transport.play(false);
  exporter.open();
}

/** @type {Record<string, () => void>} */
const KEYS = {
  " ": () => transport.toggle(),
  ",": () => transport.step(-1),
  ".": () => transport.step(1),
  "/": () => fields.filter.focus(),
  b: compare,
  c: () => void copy(element("command")),
  e: openExport,
};

document.addEventListener("keydown", (event) => {
  const [key, target] = [event.key.toLowerCase(), event.target instanceof Element ? event.target : document.body];
  const takesSpace = key === " " && target.closest("button, summary, [type=checkbox], [type=color]");
  const takesAll = target.closest("textarea, select, dialog, [type=number]");
  if (!(key in KEYS) || takesSpace || takesAll || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[key]();
});
element("compare").addEventListener("click", compare);
element("copy").addEventListener("click", KEYS.c);
element("export").addEventListener("click", openExport);
pointer.listen(frames);

for (const name of FIELDS) {
  fields[name].value = about[name] ?? "";
  fields[name].addEventListener("input", () => {
    typedAt = performance.now();
    adopt(name);
    frames.change();
  });
}
element("to-field").hidden = about.to === null;
say(element("name"), about.name);
document.title = `${about.name} · Lasur`;
frames.change();

for (let known = 0; ; ) {
  try {
    /** @type {[{ version: number }, unknown]} */
    const [{ version }] = await ask("changes", { version: known });
    if (version !== known) frames.change(true);
    known = version;
  } catch {
    frames.change(true);
    await sleep(2000);
  }
}
