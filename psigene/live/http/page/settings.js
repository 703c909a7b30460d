// What someone has chosen is kept in the address, so that a reload or a link shows the same.

import { byId } from "./dom.js";

export function remember(ids) {
  const chosen = new URLSearchParams(location.hash.slice(1));
  for (const element of ids.map(byId)) {
    const value = chosen.get(element.id);
    const isOffered = !element.options || [...element.options].some((option) => option.value === value);
    if (value !== null && isOffered) element.value = value;
    element.addEventListener("input", () => {
      chosen.set(element.id, element.value);
      history.replaceState(null, "", `#${chosen}`);
    });
  }
}
