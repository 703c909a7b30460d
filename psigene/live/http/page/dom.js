// Text enters the page through setText alone, so a name is never read as HTML.

export const byId = (id) => document.getElementById(id);

export const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);

export const create = (tag, properties) =>
  Object.assign(document.createElement(tag), properties);

export function setText(element, text) {
  // Writing the same text again would make a screen reader repeat it.
  if (element.textContent !== text) element.textContent = text;
}

/** Run a request, and show in `element` why it failed, if it did. Return whether it worked. */
export async function reportIn(element, request) {
  try {
    await request;
    setText(element, "");
    return true;
  } catch (error) {
    setText(element, error.message);
    return false;
  }
}
