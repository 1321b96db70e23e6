/** The dialog that downloads a frame or all of them. */

/** @import { Diagnostic, Failure } from "./api.js" */
/** @import { Frames } from "./frames.js" */

import { ask, textOf } from "./api.js";
import { byId, copy, element, make, say, toast } from "./dom.js";

const FORMATS = {
  stills: ["PNG", "JPEG", "WebP", "TIFF"],
  motion: ["MP4", "WebM", "MOV", "GIF", "WebP", "APNG"],
};

const [dialog, form] = [byId("dialog", HTMLDialogElement), byId("form", HTMLFormElement)];
const [progress, download] = [byId("progress", HTMLProgressElement), byId("download", HTMLButtonElement)];
const [command, notes] = [element("export-command"), element("export-notes")];

/** @param {string} text */
function note(text) {
  notes.hidden = !text;
  say(notes, text);
}

export class Exporter {
  #frames;
  #usual;
  /** @type {AbortController | null} */
  #running = null;

  /**
   * @param {Frames} frames
   * @param {string | null} usual The command line's format.
   */
  constructor(frames, usual) {
    this.#frames = frames;
    this.#usual = usual === "jpg" ? "jpeg" : usual;
    for (const [kind, names] of Object.entries(FORMATS)) {
      const radio = (/** @type {string} */ name) =>
        make("input", { type: "radio", name: "format", value: `${kind} ${name.toLowerCase()}` });
      element(kind).append(...names.map((name) => make("label", {}, radio(name), name)));
    }
    form.addEventListener("change", () => void this.#describe());
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      void this.#save();
    });
    dialog.addEventListener("close", () => {
      this.#running?.abort();
      if (this.#running) void ask("cancel", {}, { channel: "export" });
    });
    element("export-close").addEventListener("click", () => dialog.close());
    element("export-copy").addEventListener("click", () => void copy(command).then(() => note("Copied.")));
  }

  open() {
    const [start, stop] = this.#frames.facts?.times ?? [0, 0];
    const [first, end] = this.#frames.facts?.frames ?? [0, 0];
    element("motion").hidden = end - first < 2;
    say(element("motion-title"), `All ${end - first} frames, ${Number((stop - start).toFixed(2))} s`);
    const offered = [...form.querySelectorAll("input")].filter((radio) => !radio.closest("[hidden]"));
    const usual = offered.find(({ value }) => value.endsWith(` ${this.#usual}`));
    (offered.find(({ checked }) => checked) ?? usual ?? offered[0]).checked = true;
    dialog.showModal();
    void this.#describe();
  }

  #wish() {
    const [kind, format] = String(new FormData(form).get("format")).split(" ");
    const facts = this.#frames.facts;
    const frame = kind === "stills" && facts && facts.frames[1] > 1 ? this.#frames.frame : null;
    return { look: this.#frames.look, format, frame };
  }

  async #describe() {
    const wish = this.#wish();
    /** @type {[{ command?: string, diagnostics?: Diagnostic[] }, unknown]} */
    const [facts] = await ask("command", wish);
    if (JSON.stringify(wish) !== JSON.stringify(this.#wish())) return;
    say(command, facts.command ?? "");
    note(textOf(facts.diagnostics ?? []));
  }

  async #save() {
    const follow = async () => {
      /** @type {[{ progress: number | null }, unknown]} */
      const [facts] = await ask("progress", {}, { channel: "export" });
      progress.value = facts.progress ?? progress.value;
    };
    const [timer, { signal }] = [setInterval(() => void follow(), 150), (this.#running = new AbortController())];
    [progress.value, progress.hidden, download.disabled] = [0, false, true];
    note("");
    try {
      /** @type {[Failure | { isFailure: undefined, name: string, diagnostics: Diagnostic[] }, BlobPart]} */
      const [facts, bytes] = await ask("export", this.#wish(), { signal });
      note(textOf(facts.diagnostics));
      if (facts.isFailure) return;
      const href = URL.createObjectURL(new Blob([bytes]));
      make("a", { href, download: facts.name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      toast(`Exported ${facts.name}`);
      if (!facts.diagnostics.length) dialog.close();
    } catch (error) {
      note(signal.aborted ? "" : String(error));
    } finally {
      clearInterval(timer);
      [this.#running, progress.hidden, download.disabled] = [null, true, false];
      if (dialog.open) download.focus();
    }
  }
}
