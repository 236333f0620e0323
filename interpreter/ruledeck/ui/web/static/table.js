// Lays out the table: boards, the shared zones, and a mat for each player with the viewer's last.
//
// `controls` says what is lit, picked and hinted, and takes the clicks.

import { described, heldBy, longestWord, smallFace } from "./cards.js";
import { counted, el, fill } from "./dom.js";

// Ways to fit the table, the roomiest first: a card's width in pixels, and whose cards are cut down
// to their names and numbers. With `backs`, a rival's face-down cards are only counted. With
// `names` the cards that can best spare it are bare names, and with `stacks` the viewer's are too.
// With `counts`, a shared zone of bare names is only counted, unless something in it is lit.
const CUT_DOWN = "rivals shared own backs hand";
const FITS = [
  ...[124, 112, 102, 94].map((width) => ({ width, dense: "" })),
  ...[102, 94, 86, 80].map((width) => ({ width, dense: "rivals" })),
  ...[94, 86, 80, 74].map((width) => ({ width, dense: "rivals shared" })),
  ...[86, 80, 74].map((width) => ({ width, dense: "rivals shared own" })),
  { width: 80, dense: "rivals shared own backs" },
  { width: 74, dense: CUT_DOWN },
  { width: 74, dense: `${CUT_DOWN} names` },
  { width: 74, dense: `${CUT_DOWN} names stacks` },
  { width: 74, dense: `${CUT_DOWN} names stacks counts` },
];
const BARE_CARDS = {
  names: ".rivals .card, .shared .pile, .shared .card:not(:has(.caption, .stat))",
  stacks: ".mats > .mat .zone:not([data-hand]) .card",
};
const ZONES_OF = {
  rivals: ".rivals .zone",
  shared: ".shared .zone",
  own: ".mats > .mat .zone:not([data-hand])",
  hand: ".mats > .mat .zone[data-hand]",
};
const HAS_HEADING = ":has(.heading)";
const NARROW_FIT = { width: 80, dense: "rivals" };
const LEAST_GAIN = 2; // steps; cards that grew at every chance would never be still
const LONGEST_ON_TOKEN = 6; // characters of a caption

let fitted = 0; // the position in FITS of the one in use

export function drawTable(root, scene, controls) {
  const { boards, shared, players } = scene.table;
  const own = players[scene.seat ?? 0]; // an onlooker stands behind the first seat
  const first = own ? own.seat + 1 : 0;
  const others = [...players.slice(first), ...players.slice(0, first)].filter((p) => p !== own);
  const scrolled = [...root.querySelectorAll(".scrolls")].map((s) => [s.scrollLeft, s.scrollTop]);
  const isSharedEmpty = !(shared.zones.length || shared.counters.length);
  const mats = el(
    "div.mats.scrolls",
    {},
    el(
      "div.rivals",
      {},
      others.map((player) => mat(player, scene, controls)),
    ),
    !isSharedEmpty && sharedMat(shared, controls),
    own && mat(own, scene, controls),
  );
  fill(
    root,
    boards.map((each) => board(each, controls)),
    mats,
  );
  root.toggleAttribute("data-has-board", boards.length > 0);
  fitCards(root);
  root.querySelectorAll(".scrolls").forEach((s, index) => {
    s.scrollTo(...(scrolled[index] ?? [0, 0]));
  });
}

/** Scrolls to what is lit, unless some is in view. Where only the hand is lit, all of it must be. */
export function revealLit(root, floor) {
  const lit = [...root.querySelectorAll("[data-lit]")];
  const isInView = (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= 0 && bottom <= floor;
  };
  const isOnlyHand = lit.every((element) => element.closest("[data-hand]"));
  const isSeen = isOnlyHand ? lit.every(isInView) : lit.some(isInView);
  if (!isSeen) lit.at(-1)?.scrollIntoView({ block: "nearest" });
}

/** Makes the cards as large as they can be with every mat in view. */
export function fitCards(root) {
  const mats = root.querySelector(".mats");
  const apply = ({ width, dense }) => {
    root.style.setProperty("--fitted", `${width}px`);
    root.dataset.dense = dense;
    for (const [word, selector] of Object.entries(ZONES_OF)) {
      for (const each of root.querySelectorAll(selector)) {
        each.toggleAttribute("data-compact", dense.includes(word));
      }
    }
    for (const [word, selector] of Object.entries(BARE_CARDS)) {
      for (const each of root.querySelectorAll(selector)) {
        each.toggleAttribute("data-bare", dense.includes(word) && each.matches(HAS_HEADING));
      }
    }
  };
  const fits = (fit) => {
    apply(fit);
    return mats.scrollHeight <= mats.clientHeight;
  };
  if (!mats) return;
  if (getComputedStyle(root).flexDirection === "column") return apply(NARROW_FIT);
  while (fitted >= LEAST_GAIN && fits(FITS[fitted - LEAST_GAIN])) fitted -= LEAST_GAIN;
  while (fitted < FITS.length - 1 && !fits(FITS[fitted])) fitted += 1;
  apply(FITS[fitted]);
}

/** A button for something that a move can name. Only lit ones, and each zone's first, take Tab. */
function target(selector, thing, label, controls, attributes, ...children) {
  const isLit = controls.lit.has(thing.id);
  const isPicked = controls.picked.has(thing.id);
  const element = el(
    `button.target${selector}`,
    {
      type: "button",
      "data-key": thing.id,
      "data-lit": isLit,
      "data-picked": isPicked,
      "data-hinted": controls.hinted.has(thing.id),
      "aria-label": label + (isLit ? ", playable" : "") + (isPicked ? ", picked" : ""),
      ...attributes,
      tabindex: isLit || isPicked ? 0 : attributes.tabindex,
    },
    children,
  );
  controls.attach(element, thing);
  return element;
}

function mat(player, scene, controls) {
  const sitter = scene.sitters[player.seat];
  const name = el("h2", {}, el("span.swatch"), player.name);
  const isTarget = controls.lit.has(player.id) || controls.picked.has(player.id);
  const chooser = isTarget && target(".choose", player, player.name, controls, {}, "choose");
  return el(
    "section.mat",
    {
      "aria-label": `Player ${player.name}`,
      "data-seat": player.seat,
      "data-own": player.seat === scene.seat,
      "data-to-move": player.seat === scene.table.to_move,
    },
    el("div.plate", {}, name, sitter && el("span.sitter", {}, sitter), chooser, counters(player)),
    el(
      "div.zones",
      {},
      player.zones.map((each) => zone(each, controls)),
    ),
  );
}

function sharedMat(shared, controls) {
  return el(
    "section.shared",
    { "aria-label": "Shared" },
    el("div.plate", {}, el("h2.unseen", {}, "Shared"), counters(shared)),
    el(
      "div.zones",
      {},
      shared.zones.map((each) => zone(each, controls)),
    ),
  );
}

function counters(holder) {
  return holder.counters.map(({ name, value }) =>
    el(
      "span.counter",
      { "data-track": `${holder.id} ${name}`, "data-value": value },
      `${name} `,
      el("b", {}, value),
    ),
  );
}

function zone(shown, controls) {
  const isWanted = (piece) => controls.lit.has(piece.id) || controls.picked.has(piece.id);
  const wanted = shown.pieces.filter(isWanted);
  const isTarget = controls.lit.has(shown.id) || controls.picked.has(shown.id);
  let cards = shown.pieces.map((piece, index) => card(piece, controls, index === 0));
  const isOneStack = shown.layout === "row" && shown.pieces.length === 1; // it bears the count
  if (shown.layout !== "row") {
    // A pile stays closed, and the cards in it that a move can name are laid out beside it.
    const isTopWanted = wanted.includes(shown.pieces.at(-1));
    cards = [!isTopWanted && pile(shown, controls), wanted.map((p) => card(p, controls, false))];
  }
  return el(
    "div.zone",
    {
      role: "group",
      "aria-label": shown.title,
      "data-zone": shown.id,
      "data-hand": shown.is_hand,
      "data-empty": !(shown.size || isTarget),
    },
    el("div.cards", {}, shown.size ? cards : el("span.slot")),
    el(
      "p.label",
      {},
      `${shown.title} `,
      shown.size > 0 && el("b", { "data-evident": shown.size === 1 || isOneStack }, shown.size),
      isTarget && target(".choose", shown, shown.title, controls, {}, "choose"),
    ),
  );
}

function card(piece, controls, isFirst) {
  const inside = piece.held.filter((held) => !held.is_quiet).flatMap((held) => held.pieces);
  const notes = [...piece.marks, ...inside.map((held) => `+ ${held.name ?? "a card"}`)];
  return target(
    ".card",
    { id: piece.id, pieces: [piece] },
    described(piece),
    controls,
    { tabindex: isFirst ? 0 : -1, "data-name": piece.name, "data-stacked": piece.copies > 1 },
    smallFace(piece),
    piece.copies > 1 && el("span.copies", {}, `×${piece.copies}`),
    notes.length > 0 &&
      el(
        "span.marks",
        {},
        notes.map((note) => el("span", {}, note)),
      ),
  );
}

function pile(shown, controls) {
  const top = shown.pieces.at(-1);
  const isFan = shown.layout === "fan";
  const onTop = top?.name && !isFan ? `, ${top.name} on top` : "";
  return el(
    isFan ? "button.target.fan" : "button.target.card.pile",
    {
      type: "button",
      "data-key": `pile ${shown.id}`,
      "data-stacked": shown.size > 1 && !isFan,
      "data-name": !isFan && top?.name,
      "aria-label": `${shown.title}, ${counted(shown.size, "card")}${onTop}`,
      "--count": shown.size,
      onclick: () => controls.openPile(shown),
    },
    isFan ? Array.from({ length: shown.size }, () => smallFace({})) : top && smallFace(top),
  );
}

function board(shown, controls) {
  const label = (text) => el("span.coordinate", { "aria-hidden": "true" }, text);
  const cells = shown.rows.map((row, y) => [
    label(row.label),
    row.cells.map((each, x) => cell(each, controls, x + y === 0, (x + y) % 2 === 1)),
  ]);
  const size = { "--columns": shown.columns.length, "--rows": shown.rows.length };
  return el(
    "section.board.scrolls",
    { "aria-label": `Board: ${shown.title}`, ...size },
    el("div.grid", {}, label(""), shown.columns.map(label), cells),
  );
}

/** A piece that only holds others, such as a unit, goes by the names of those that it holds. */
function namesOnToken(piece) {
  if (piece.face?.is_holder && piece.held.length) {
    return piece.held.flatMap((zone) => zone.pieces.flatMap(namesOnToken));
  }
  return piece.face ? [piece.face.name] : [];
}

function shortCaption(pieces) {
  return pieces.find(({ caption }) => caption && caption.length <= LONGEST_ON_TOKEN)?.caption;
}

function cell(shown, controls, isFirst, isDark) {
  const top = shown.pieces.at(-1);
  const all = shown.pieces.flatMap((piece) => [piece, ...heldBy(piece)]);
  const name = shown.pieces.flatMap(namesOnToken).join(" + ");
  const token =
    top &&
    el(
      "span.token",
      { "data-seat": shown.seat, "data-facing": shown.facing, "data-unknown": !name },
      el("span.name", { "--letters": longestWord(name) }, name),
      el("b", {}, shown.mark || shortCaption(all)),
    );
  return target(
    ".cell",
    { id: shown.id, title: shown.name, pieces: shown.pieces },
    [shown.name, ...all.map(described), shown.mark].filter(Boolean).join(", "),
    controls,
    {
      tabindex: isFirst ? 0 : -1,
      "data-dark": isDark,
      "data-track": shown.id,
      "data-value": top ? `${shown.seat} ${name} ${shown.mark}` : "empty",
    },
    token || el("span.mark", {}, shown.mark),
  );
}
