// The column beside the table: the game's own panels, and the log with the last move marked.

import { button, el, fill } from "./dom.js";

const LONGEST_ITEM = 28; // characters

const folded = new Set(); // the titles of panels that the player has closed

export function drawPanels(root, panels) {
  const panel = ({ title, lines }) =>
    el(
      "details",
      {
        open: !folded.has(title),
        ontoggle: ({ target }) => (target.open ? folded.delete(title) : folded.add(title)),
      },
      el("summary", {}, title),
      lines.map((line) => el("p", {}, unbroken(line))),
    );
  fill(root, panels.map(panel));
  root.hidden = !panels.length;
}

/** Short items between double spaces, such as `Scan 6`, each stay on one line. */
function unbroken(line) {
  const items = line.split(/( {2,})/);
  const isShort = (item) => items.length > 1 && item.trim() && item.length <= LONGEST_ITEM;
  return items.map((item) => (isShort(item) ? el("span.item", {}, item) : item));
}

export function drawLog(root, log, showAll) {
  const earlier = log.is_cut && button("Show the whole log", showAll);
  fill(root, el("h2.unseen", {}, "Log"), earlier, entries(log));
  // To the end, unless that would hide the start of a long last move.
  root.scrollTop = root.querySelector("[aria-current]")?.offsetTop ?? root.scrollHeight;
}

export function entries(log) {
  const last = lastMove(log);
  const item = (entry) =>
    entry.is_phase
      ? el("li.phase", {}, entry.text)
      : el(
          "li",
          { "data-seat": entry.seat, "aria-current": entry === last && "step" },
          entry.text && el("b", {}, `${entry.text} `),
          entry.detail,
        );
  return el("ol.entries", {}, log.entries.map(item));
}

export function lastMove(log) {
  return log.entries.findLast((entry) => !entry.is_phase && entry.text);
}
