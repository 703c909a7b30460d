// Lets a person override a point, and hand it back to the model.

import { release, write } from "./api.js";
import { fromTemplate, reportIn, setText } from "./dom.js";
import { formatExact, formatReading } from "./format.js";
import { inputFor } from "./inputs.js";

export class Control {
  element = fromTemplate("control");
  // While someone moves the input, the stream must not pull it back.
  #editing = false;

  constructor(point, store) {
    Object.assign(this, { point, store, input: inputFor(point) });
    setText(this.#part(".attribute"), point.attribute);
    setText(this.#part(".unit"), point.unit ?? "");
    this.#part(".refusal").before(this.input.element);
    Object.assign(this.input.element, {
      ariaLabel: point.name,
      oninput: () => this.#preview(),
      onchange: () => this.#write(),
      onblur: () => (this.#editing = false),
    });
    Object.assign(this.#part("button"), {
      ariaLabel: `Release ${point.name}`,
      onclick: () => this.#release(),
    });
  }

  draw() {
    const { name, type } = this.point;
    const overridden = this.store.overridden.has(name);
    this.#part(".override").hidden = !overridden;
    if (this.#editing) return;
    const value = this.store.values.get(name);
    if (value !== this.input.get()) this.input.set(value);
    setText(this.#part(".value"), (overridden ? formatExact : formatReading)(value, type));
  }

  #part(selector) {
    return this.element.querySelector(selector);
  }

  #preview() {
    this.#editing = true;
    setText(this.#part(".value"), formatExact(this.input.get()));
  }

  async #write() {
    const value = this.input.get();
    const refusal = this.#part(".refusal");
    await reportIn(refusal, write(this.point.name, value));
    // The input may have moved on while the request was under way.
    if (Object.is(value, this.input.get())) this.#editing = false;
    if (refusal.textContent) this.draw();
  }

  #release() {
    // The button is about to vanish, and the keyboard's place with it.
    this.input.element.focus();
    reportIn(this.#part(".refusal"), release(this.point.name));
  }
}
