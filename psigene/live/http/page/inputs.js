// The form element that suits a point, and how to read and set it.

import { create } from "./dom.js";

function toggle() {
  const element = create("input", { type: "checkbox", role: "switch" });
  return { element, get: () => element.checked, set: (value) => (element.checked = value) };
}

function choice({ choices }) {
  const element = create("select");
  element.append(...choices.map((each) => new Option(each)));
  return {
    element,
    get: () => choices[element.selectedIndex],
    set: (value) => (element.selectedIndex = choices.indexOf(value)),
  };
}

function text() {
  const element = create("input", { type: "text" });
  return { element, get: () => element.value, set: (value) => (element.value = value ?? "") };
}

function number({ type, minimum, maximum, step }) {
  const element = create("input", {
    type: minimum === null || maximum === null ? "number" : "range",
    min: minimum ?? "",
    max: maximum ?? "",
    step: step ?? (type === "int" ? 1 : "any"),
  });
  return { element, get: () => element.valueAsNumber, set: (value) => (element.value = value ?? "") };
}

export function inputFor(point) {
  if (point.choices?.length) return choice(point);
  return ({ bool: toggle, str: text }[point.type] ?? number)(point);
}
