// Builds elements. Every string becomes a text node, so an author's text is never markup.

/** `el("p.note.bad", {title: "x"}, child...)`. Attributes and children that are absent are skipped. */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (!isPresent(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** Replaces an element's children. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false && value !== "";
}

export function byId(id) {
  return document.getElementById(id);
}

/** A button that keeps the keyboard's focus across redraws, by its label. */
export function button(label, onclick, attributes = {}) {
  return el("button.button", { type: "button", "data-key": label, onclick, ...attributes }, label);
}

/** Runs `draw`, and gives the focus back to the element with the same key, or else to `fallback`. */
export function keepingFocus(draw, fallback) {
  const focused = document.activeElement;
  draw();
  if (focused.isConnected) return;
  const key = focused.dataset.key;
  const same = key && document.querySelector(`[data-key="${CSS.escape(key)}"]:enabled`);
  (same || fallback).focus({ preventScroll: true });
}

export function counted(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

export function spaced(word) {
  return word.replaceAll("_", " ");
}
