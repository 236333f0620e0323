// Card text on demand: a close-up beside whatever is pointed at, and dialogs for longer reading.

import { heldBy, smallFace, wholeFace } from "./cards.js";
import { button, byId, counted, el, fill } from "./dom.js";

const MARGIN = 10; // pixels between the close-up and its card, or the window's edge
const MOST_CLOSE_UPS = 3;

let isPinned = false;

/** Shows the close-up until the pointer or the focus moves on. */
export function preview(anchor, thing) {
  if (!isPinned) show(anchor, closeUps(thing));
}

export function endPreview() {
  if (!isPinned) byId("detail").hidden = true;
}

/** Shows it until it is closed, with the reasons why the thing cannot be played. */
export function pin(anchor, thing, reasons) {
  const why = reasons.length > 0 && whyNot(reasons);
  const cards = closeUps(thing);
  if (!(why || cards.length)) return close();
  isPinned = true;
  show(anchor, [cards, el("div.about", {}, why, button("Close", close))]);
}

export function close() {
  isPinned = false;
  byId("detail").hidden = true;
}

export function whyNot(reasons) {
  const item = ({ move, reason }) => el("li", {}, move && el("b", {}, `${move}: `), reason);
  return el("div.why", {}, el("h2", {}, "Why not?"), el("ul", {}, reasons.map(item)));
}

function closeUps(thing) {
  const pieces = (thing.pieces ?? []).flatMap((piece) => [piece, ...heldBy(piece)]);
  const known = pieces.filter((piece) => piece.face);
  const printed = known.filter((piece) => !piece.face.is_holder);
  return (printed.length ? printed : known).slice(0, MOST_CLOSE_UPS).map(closeUp);
}

function closeUp(piece) {
  const notes = [piece.caption !== piece.face.text && piece.caption, ...piece.marks].filter(
    Boolean,
  );
  const note = notes.length > 0 && el("p", {}, notes.join(" · "));
  return el("div.close-up", {}, el("span.frame", {}, wholeFace(piece.face)), note);
}

function show(anchor, content) {
  const detail = fill(byId("detail"), content);
  detail.hidden = !detail.children.length;
  detail.toggleAttribute("data-pinned", isPinned);
  const board = anchor.closest(".grid")?.getBoundingClientRect();
  const [left, top] = placeNear(
    anchor.getBoundingClientRect(),
    detail.getBoundingClientRect(),
    board,
  );
  detail.style.left = `${left}px`;
  detail.style.top = `${top}px`;
}

/** The first place with room, of those that leave a board, or the rest of a row of cards, free. */
function placeNear(near, { width, height }, board) {
  const floor = byId("dock").getBoundingClientRect().top;
  const within = (start, size, room) => Math.max(MARGIN, Math.min(start, room - size - MARGIN));
  const centred = within(near.left + (near.width - width) / 2, width, innerWidth);
  const level = within(near.top + (near.height - height) / 2, height, floor);
  const places = [
    ...(board ? [[board.right + MARGIN, level]] : []),
    [centred, near.top - MARGIN - height],
    [centred, near.bottom + MARGIN],
    [near.right + MARGIN, level],
    [near.left - MARGIN - width, level],
  ];
  const isInView = ([x, y]) => x >= 0 && x + width <= innerWidth && y >= 0 && y + height <= floor;
  return places.find(isInView) ?? [centred, MARGIN];
}

export function openDialog(title, ...content) {
  const dialog = byId("dialog");
  const heading = el("h2", { id: "dialog-title" }, title);
  const top = el(
    "div.top",
    {},
    heading,
    button("Close", () => dialog.close()),
  );
  fill(dialog, top, el("div.body", { tabindex: 0 }, content));
  close();
  if (!dialog.open) dialog.showModal();
}

/** What the viewer knows of a pile, from the top down. */
export function openPile(zone) {
  const spread = zone.pieces
    .toReversed()
    .map((piece) =>
      el(
        "div.close-up",
        {},
        el("span.frame", {}, piece.face ? wholeFace(piece.face) : smallFace(piece)),
        (piece.copies > 1 || !piece.face) &&
          el("p", {}, `${piece.copies} ${piece.face ? "copies" : "unknown"}`),
      ),
    );
  openDialog(`${zone.title}: ${counted(zone.size, "card")}`, el("div.spread", {}, spread));
}

export function openRules({ paragraphs, sections }) {
  const term = ({ name, text }) => [el("dt", {}, name), el("dd", {}, text)];
  const section = ({ title, terms }) => [el("h3", {}, title), el("dl", {}, terms.map(term))];
  openDialog(
    "Rules",
    paragraphs.map((text) => text && el("p.goal", {}, text)),
    sections.map(section),
  );
}
