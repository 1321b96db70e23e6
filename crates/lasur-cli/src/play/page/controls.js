/** A slider, colour picker, switch or menu for each parameter. */

/** @import { Group, Knob } from "./api.js" */
/** @import { Frames } from "./frames.js" */

import { arrange, clamp, element, make, round, say, slide } from "./dom.js";

/**
 * @typedef {(value: number[], knob: Knob) => void} Display
 * @typedef {{ root: HTMLElement, knob: Knob, value: number[], displays: Display[], reset: HTMLElement }} Control
 * @typedef {{ root: HTMLElement, list: HTMLElement, reset: HTMLElement, ids: string[] }} Section
 */

/** @type {(name: string, action: () => void) => HTMLElement} */
function resetButton(name, action) {
  const button = make("button", { class: "reset", "aria-label": `Reset ${name}` }, "Reset");
  button.addEventListener("click", () => {
    // It is about to vanish.
    const next = button.closest(".knob, .group")?.querySelector("input, select");
    if (next instanceof HTMLElement && button.matches(":focus-visible")) next.focus();
    action();
  });
  return button;
}

/**
 * The inputs of one knob: those beside its name, and rows below that.
 * @param {Knob} knob
 * @param {(changes: Record<number, number>) => void} set
 */
function inputs(knob, set) {
  const title = knob.name;
  /** @type {{ beside: HTMLElement[], rows: HTMLElement[], displays: Display[] }} */
  const { beside, rows, displays } = { beside: [], rows: [], displays: [] };
  const letters = knob.kind === "colour" ? "rgba" : "xyzw";
  const nameOf = (/** @type {number} */ part) => (knob.value.length > 1 ? `${title} ${letters[part]}` : title);

  const addSlider = (/** @type {number} */ part) => {
    const slider = make("input", { type: "range", "aria-label": nameOf(part) });
    const field = make("input", { type: "number", step: knob.isWhole ? "1" : "any", "aria-label": `${nameOf(part)} value` });
    slider.addEventListener("input", () => set({ [part]: slider.valueAsNumber }));
    field.addEventListener("input", () => field.value && field.checkValidity() && set({ [part]: field.valueAsNumber }));
    field.addEventListener("blur", () => field.dataset.value && (field.value = field.dataset.value));
    displays.push((value, { least, most }) => {
      const [low, high] = knob.kind === "colour" ? [0, 1] : [least[part], most[part]];
      const step = knob.isWhole ? 1 : Number(`1e${Math.floor(Math.log10((high - low || 1) / 100))}`);
      [slider.min, slider.max, slider.step] = [low, high, step].map(String);
      slide(slider, value[part]);
      field.dataset.value = String(knob.kind === "colour" ? round(value[part], 3) : value[part]);
      if (document.activeElement !== field) field.value = field.dataset.value;
    });
    if (knob.value.length === 1) beside.push(field);
    const letter = make("span", { class: "part", "aria-hidden": "true" }, letters[part]);
    rows.push(make("div", {}, ...(knob.value.length === 1 ? [slider] : [letter, slider, field])));
  };

  if (knob.kind === "slider") {
    knob.value.forEach((_, part) => addSlider(part));
  } else if (knob.kind === "colour") {
    const picker = make("input", { type: "color", "aria-label": title });
    const channel = (/** @type {number} */ at) => round(parseInt(picker.value.slice(at, at + 2), 16) / 255, 4);
    const hex = (/** @type {number} */ level) => Math.round(clamp(level, 0, 1) * 255).toString(16).padStart(2, "0");
    picker.addEventListener("input", () => set([1, 3, 5].map(channel)));
    displays.push((value) => (picker.value = `#${value.slice(0, 3).map(hex).join("")}`));
    beside.push(picker);
    if (knob.value.length === 4) addSlider(3);
  } else if (knob.kind === "menu") {
    const options = knob.choices.map(([value, label]) => new Option(label, String(value)));
    const menu = make("select", { "aria-label": title }, ...options);
    menu.addEventListener("input", () => set([Number(menu.value)]));
    displays.push(([value]) => menu.value === String(value) || (menu.value = String(value)));
    beside.push(menu);
  } else {
    knob.value.forEach((_, part) => {
      const toggle = make("input", { type: "checkbox", role: "switch", "aria-label": nameOf(part) });
      toggle.addEventListener("input", () => set({ [part]: Number(toggle.checked) }));
      displays.push((value) => (toggle.checked = value[part] !== 0));
      beside.push(toggle);
    });
  }
  return { beside, rows, displays };
}

export class Controls {
  #frames;
  /** @type {Map<string, Control>} */
  #controls = new Map();
  /** @type {Map<string, Section>} */
  #sections = new Map();
  #shown = "";
  #made = 0;

  /** @param {Frames} frames */
  constructor(frames) {
    this.#frames = frames;
  }

  /** @param {Group[]} groups */
  show(groups) {
    const shown = JSON.stringify([groups, this.#frames.look.edits]);
    if (shown === this.#shown) return;
    const [controls, sections] = [this.#controls, this.#sections];
    [this.#shown, this.#controls, this.#sections] = [shown, new Map(), new Map()];
    for (const group of groups.filter(({ knobs }) => knobs.length)) {
      const key = JSON.stringify([group.id, group.name, group.role, group.description]);
      const section = sections.get(key) ?? this.#section(group);
      this.#sections.set(key, Object.assign(section, { ids: group.knobs.map(({ id }) => id) }));
      arrange(section.list, group.knobs.map((knob) => this.#update(controls.get(knob.id), knob).root));
    }
    arrange(element("groups"), [...this.#sections.values()].map(({ root }) => root));
    element("no-knobs").hidden = this.#sections.size > 0;
    this.#mark();
  }

  /** @param {(id: string) => boolean} isDropped */
  forget(isDropped) {
    this.#frames.look.edits = this.#frames.look.edits.filter(({ id }) => !isDropped(id));
    this.#shown = "";
    this.#mark();
  }

  /** @param {string} id */
  #isEdited(id) {
    return this.#frames.look.edits.some((edit) => edit.id === id);
  }

  /** @type {(old: Control | undefined, knob: Knob) => Control} */
  #update(old, knob) {
    // A range follows from the value, and must not move under a drag.
    const isHeld = old && this.#isEdited(knob.id);
    const shape = (/** @type {Knob} */ { kind, name, label, choices }) => JSON.stringify([kind, name, label, choices]);
    const control = old && (isHeld || shape(old.knob) === shape(knob)) ? old : this.#control(knob);
    if (!isHeld) {
      [control.knob, control.value] = [knob, knob.value];
      control.displays.forEach((display) => display(knob.value, knob));
    }
    this.#controls.set(knob.id, control);
    return control;
  }

  /** @type {(ids: () => string[], name: string) => HTMLElement} */
  #reset(ids, name) {
    return resetButton(name, () => {
      this.forget((id) => ids().includes(id));
      this.#frames.change();
    });
  }

  /** @type {(group: Group) => Section} */
  #section({ name, role, description }) {
    const [list, reset] = [make("div"), this.#reset(() => section.ids, `all of ${name}`)];
    const head = make("div", {}, make("h2", { title: name }, name), make("span", { class: "tag" }, role ?? ""), reset);
    const root = make("section", { class: "group", "aria-label": `${name} ${role ?? ""}`.trim() }, head);
    root.append(...(description ? [make("p", {}, description)] : []), list);
    say(reset, "Reset all");
    /** @type {Section} */
    const section = { root, list, reset, ids: [] };
    return section;
  }

  /** @type {(knob: Knob) => Control} */
  #control(knob) {
    const { beside, rows, displays } = inputs(knob, (changes) => this.#set(control, changes));
    const [id, title] = [`knob-${this.#made++}`, knob.name];
    (rows[0]?.querySelector("[type=range]:only-child") ?? beside[0] ?? rows[0].children[1]).id = id;
    const reset = this.#reset(() => [knob.id], title);
    const tag = make("span", { class: "tag" }, knob.isDefine ? "#define" : "");
    const head = make("div", {}, make("label", { for: id, title }, title), tag, reset, ...beside);
    const root = make("div", { class: "knob" }, head, ...rows);
    if (knob.label && knob.label.toLowerCase() !== title.toLowerCase()) {
      root.append(make("p", { id: `${id}-label` }, knob.label));
      root.querySelectorAll("input, select").forEach((input) => input.setAttribute("aria-describedby", `${id}-label`));
    }
    /** @type {Control} */
    const control = { root, knob, value: knob.value, displays, reset };
    return control;
  }

  /** @type {(control: Control, changes: Record<number, number>) => void} */
  #set(control, changes) {
    control.value = control.value.map((old, part) => changes[part] ?? old);
    control.displays.forEach((display) => display(control.value, control.knob));
    // They shared a `--set`, and from now on each has a value of its own.
    const shares = (/** @type {Control} */ { knob }) => control.knob.isSet && knob.isSet && knob.name === control.knob.name;
    const edited = [...this.#controls.values()].filter((other) => other === control || shares(other));
    for (const { knob, value } of edited) {
      const known = this.#frames.look.edits.find(({ id }) => id === knob.id);
      if (known) known.value = value;
      else this.#frames.look.edits.push({ id: knob.id, value });
    }
    this.#frames.change();
    this.#mark();
  }

  #mark() {
    for (const [id, { root, reset }] of this.#controls) {
      reset.ariaDisabled = String(!root.classList.toggle("edited", this.#isEdited(id)));
    }
    for (const { ids, reset } of this.#sections.values()) {
      reset.ariaDisabled = String(!ids.some((id) => this.#isEdited(id)));
    }
  }
}
