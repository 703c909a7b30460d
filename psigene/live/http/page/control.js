// Lets a person override a point, and hand it back to the model.

import { release, write } from "./api.js";
import { fromTemplate, reportIn, setText } from "./dom.js";
import { formatExact, formatReading } from "./format.js";
import { inputFor } from "./inputs.js";

const PRIORITY = 8; // of the page's writes, where 1 is the highest
// So long may an input stay where it was put, until the server confirms that.
const GRACE_MS = 500;

function holderOf(priority) {
  if (priority === undefined) return "";
  return priority === PRIORITY ? "Overridden" : `Held at priority ${priority}`;
}

export class Control {
  element = fromTemplate("control");
  // While someone moves the input, the stream must not pull it back.
  #isEdited = false;
  #grace = null;
  #requests = Promise.resolve();
  #latestRequest;

  constructor(point, store) {
    const input = inputFor(point, {
      edit: () => this.#edit(),
      commit: () => this.#write(),
      abandon: () => this.#abandon(),
    });
    Object.assign(this, { point, store, input });
    setText(this.#part(".attribute"), point.attribute);
    setText(this.#part(".unit"), point.unit ?? "");
    this.#part(".outranked").before(input.element);
    input.element.ariaLabel = point.name;
    // A card is drawn only while in view, but the keyboard reaches it anywhere.
    for (const event of ["focusin", "keydown"]) this.element.addEventListener(event, () => this.draw());
    Object.assign(this.#part("button"), {
      ariaLabel: `Release ${point.name}`,
      onclick: () => this.#release(),
    });
  }

  draw() {
    const { name, type } = this.point;
    const priority = this.store.priorities.get(name);
    this.#part(".override").hidden = !priority;
    this.#part("button").hidden = priority > PRIORITY;
    this.#part(".outranked").hidden = !(priority < PRIORITY);
    setText(this.#part(".holder"), holderOf(priority));
    const value = this.store.values.get(name);
    if (!this.#isEdited && !this.#grace) this.input.set(value);
    const isDragged = this.#isEdited && this.input.element.type === "range";
    const format = priority || isDragged ? formatExact : formatReading;
    setText(this.#part(".value"), format(isDragged ? this.input.get() : value, type));
  }

  #part(selector) {
    return this.element.querySelector(selector);
  }

  #edit() {
    this.#isEdited = true;
    this.draw();
  }

  #abandon() {
    this.#isEdited = false;
    this.draw();
  }

  async #write() {
    clearTimeout(this.#grace);
    this.#grace = setTimeout(() => this.#endGrace(), GRACE_MS);
    this.#isEdited = false;
    if (!(await reportIn(this.#part(".refusal"), this.#sendInput()))) this.#endGrace();
  }

  /** It fails alike whether the text is no number or the server refuses the value. */
  async #sendInput() {
    const value = this.input.get();
    return this.#send(() => write(this.point.name, value));
  }

  #endGrace() {
    this.#grace = null;
    this.draw();
  }

  #release() {
    // The button is about to vanish, and the keyboard's place with it.
    this.input.element.focus();
    reportIn(this.#part(".refusal"), this.#send(() => release(this.point.name)));
  }

  /** Requests must not overtake each other. Of those that wait, only the latest matters. */
  #send(request) {
    this.#latestRequest = request;
    const takeTurn = () => request === this.#latestRequest && request();
    return (this.#requests = this.#requests.then(takeTurn, takeTurn));
  }
}
