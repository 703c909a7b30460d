// The form element that suits a point, and how to read and set it.
//
// Each tells its control when someone begins to `edit` it, and whether they then `commit`
// the new value or `abandon` it.

import { create } from "./dom.js";
import { parseNumber } from "./format.js";

function toggle(_, { commit }) {
  const element = create("input", { type: "checkbox", role: "switch", onchange: commit });
  return { element, get: () => element.checked, set: (value) => (element.checked = value) };
}

function choice({ choices }, { commit }) {
  const element = create("select", { onchange: commit });
  element.append(...choices.map((each) => new Option(each)));
  return {
    element,
    get: () => choices[element.selectedIndex],
    set(value) {
      if (value !== this.get()) element.selectedIndex = choices.indexOf(value);
    },
  };
}

function text(_, { edit, commit, abandon }) {
  const element = create("input", { type: "text", oninput: edit, onchange: commit, onblur: abandon });
  element.onkeyup = ({ key }) => void (["Enter", "Escape"].includes(key) && abandon());
  return {
    element,
    get: () => element.value,
    set(value) {
      if (element.value !== String(value ?? "")) element.value = value ?? "";
    },
  };
}

/** A browser's own number box drops the keys that it does not expect, without a word. */
function number(point, control) {
  const box = text(point, control);
  const isTime = point.unit === "s";
  // On some phones, the keypad for decimals has no minus, and on none has it letters.
  if (!isTime && point.minimum !== null && point.minimum >= 0) box.element.inputMode = "decimal";
  // It is the server that reads a duration such as "15 min".
  const hasUnit = () => isTime && /\p{L}\s*$/u.test(box.get());
  return { ...box, get: () => (hasUnit() ? box.get() : parseNumber(box.get(), point.type)) };
}

function slider({ type, minimum: min, maximum: max, step }, { edit, commit, abandon }) {
  // A browser moves the thumb to a finger at once, before it knows that the finger scrolls.
  let isScrolling = false;
  const element = create("input", {
    type: "range",
    min,
    max,
    step: step ?? (type === "int" ? 1 : "any"),
    oninput: () => (isScrolling ? abandon() : edit()),
    onchange: () => (isScrolling ? abandon() : commit()),
    onblur: abandon,
  });
  function leave(scrolls) {
    isScrolling = scrolls;
    abandon();
  }
  element.onpointercancel = () => leave(true);
  // A thumb that is back where it was makes no change. If there is one, it comes first.
  for (const end of ["mouseup", "touchend", "touchcancel"]) {
    element.addEventListener(end, () => setTimeout(leave, 0, false));
  }
  return { element, get: () => element.valueAsNumber, set: (value) => (element.value = value ?? "") };
}

export function inputFor(point, control) {
  if (point.choices?.length) return choice(point, control);
  const numeric = point.minimum === null || point.maximum === null ? number : slider;
  return ({ bool: toggle, str: text }[point.type] ?? numeric)(point, control);
}
