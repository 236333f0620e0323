// Draws cards. The markup of a whole face is the same as on paper, and `faces.css` styles both.

import { el } from "./dom.js";

const PRICE_LETTERS = 3; // the room that a price takes beside a name
const LONG_CAPTION = 34; // characters

/** A whole card, with all that is printed on it. */
export function wholeFace(face) {
  if (face.pips) return playingCard(face);
  return el(
    "span.face",
    { "--hue": face.hue, "data-shade": face.shade, "data-length": face.length },
    heading(face, face.name),
    art(face),
    el("span.kind", {}, [face.kind, ...face.traits].join(" · ")),
    stats(face.stats),
    el("span.text", {}, face.text),
  );
}

/** A piece as it lies on the table. The game's caption, which can change, stands for its numbers. */
export function smallFace(piece) {
  const { face, caption } = piece;
  if (!face) return el("span.face.back");
  if (face.pips) return playingCard(face);
  const hasCaption = caption && caption !== face.text;
  return el(
    "span.face.small",
    {
      "--hue": face.hue,
      "data-shade": face.shade,
      "--letters": longestWord(piece.name) + (face.price ? PRICE_LETTERS : 0),
    },
    heading(face, piece.name),
    art(face),
    hasCaption
      ? el("span.caption", { "data-long": caption.length > LONG_CAPTION }, caption)
      : stats(face.text ? face.stats.filter(isNumber) : face.stats),
    el("span.text", {}, face.text),
  );
}

function heading(face, name) {
  const price = face.price && el("span.price", { title: "price" }, face.price);
  const parts = name.split(/(?<=\w\+)/).map((part) => [part, el("wbr")]);
  return el("span.heading", {}, el("span.name", {}, parts), price);
}

/** In letters. A name's type is made small enough that no word of it is broken. */
export function longestWord(name) {
  return Math.max(...name.split(/[ -]|(?<=\w\+)/).map((word) => word.length));
}

function isNumber(stat) {
  return /^-?\d+$/.test(stat.value);
}

function art(face) {
  return el("span.art", { "data-pattern": face.pattern, "data-monogram": face.monogram });
}

function stats(list) {
  const chip = ({ label, value }) => el("span.stat", {}, `${label} `, el("b", {}, value));
  return el("span.stats", {}, list.map(chip));
}

function playingCard({ pips, text }) {
  return el(
    "span.face.playing",
    { "data-red": pips.is_red },
    el("span.index", {}, pips.rank, el("span", {}, pips.suit)),
    el("span.pip", {}, pips.suit || pips.rank),
    el("span.text", {}, text),
  );
}

/** A piece in words, for those who cannot see it. */
export function described(piece) {
  const copies = piece.copies > 1 ? ` ×${piece.copies}` : "";
  const name = `${piece.name ?? "face-down card"}${copies}`;
  return [name, piece.caption, ...piece.marks].filter(Boolean).join(", ");
}

/** The pieces that a piece holds, and those that they hold. */
export function heldBy(piece) {
  return piece.held.flatMap((zone) => zone.pieces.flatMap((held) => [held, ...heldBy(held)]));
}
