// The dock under the table: the question and its moves, who is being waited for, or the result.

import { button, el, spaced } from "./dom.js";

const MOST_LISTED = 16; // moves that can also be made on the table, beyond which the list is folded
const MOST_REPEATED = 7; // the same, where each button would only repeat a lit card
const MOST_DESCRIBED = 12; // buttons, beyond which they do not spell out their effects
const FEW = 4; // buttons, which have room for their effects even on a phone

export function question(scene, selection, actions) {
  const { prompt, barred, ranges } = scene.question;
  const { groups, picks, lit } = selection;
  const effects = new Set(groups.map(({ moves }) => effectOf(moves)));
  const sharedEffect = groups.length > 1 && effects.size === 1 ? [...effects][0] : "";
  const isDescribed = groups.length <= MOST_DESCRIBED && !sharedEffect;
  const buttons = groups.map((group) => moveButton(group, isDescribed, actions));
  const forms = [...new Set(ranges.map((range) => range.action))].map((action) => {
    const pattern = selection.pattern(action);
    const own = ranges.filter((range) => range.action === action);
    return pattern && numberForm(pattern, own, actions);
  });
  const list = el("div.moves", { "data-many": groups.length > FEW }, forms, buttons);
  const most = groups.every(({ moves }) => moves.every(isOneClick)) ? MOST_REPEATED : MOST_LISTED;
  const isFolded = groups.length > most && lit.size > 0;
  const orBelow = isFolded ? "" : ", or a move below";
  return [
    el(
      "div.asking",
      {},
      el("h2", {}, prompt || "Your move"),
      scene.seconds_left !== null && el("span.clock", { id: "clock", role: "timer" }),
      el("span.tip", {}, sharedEffect, lit.size > 0 && ` Pick what is lit${orBelow}.`),
      picks.length
        ? button("Cancel", actions.cancel)
        : barred.length > 0 && button("Why not…?", () => actions.listBarred()),
    ),
    isFolded ? el("details", {}, el("summary", {}, `List all ${groups.length}`), list) : list,
  ];
}

function isOneClick({ steps }) {
  return steps.length === 1 && steps[0].targets.length > 0;
}

/** The field's value if all the moves have the same, or else "". */
function common(moves, field) {
  return moves.every((move) => move[field] === moves[0][field]) ? moves[0][field] : "";
}

function effectOf(moves) {
  return common(moves, "effect") || common(moves, "about");
}

function moveButton({ words, moves, pick }, isDescribed, actions) {
  const [first] = moves;
  const label = words.map(spaced).join(" ") + (pick ? " …" : "");
  const effect = effectOf(moves);
  const pointed = pick ? [] : first.steps.flatMap((step) => step.targets);
  return el(
    "button.move",
    {
      type: "button",
      "data-key": `move ${label}`,
      "data-move": !pick && first.text,
      "data-passive": !pick && first.is_passive,
      title: effect,
      onclick: () => (pick ? actions.pick(pick) : actions.play(first)),
      onpointerenter: () => actions.point(pointed),
      onpointerleave: () => actions.point([]),
    },
    el(
      "span.what",
      {},
      el("b", {}, label),
      common(moves, "price") && el("span.cost", {}, first.price),
    ),
    isDescribed && effect && el("span.effect", {}, effect),
  );
}

/** A move with a box for each number that can be typed. The server says if one is out of range. */
function numberForm(pattern, ranges, actions) {
  const bounds = ranges.length === 1 ? `${ranges[0].least} to ${ranges[0].most}` : "a number";
  const box = (index) =>
    el("input", {
      type: "number",
      required: true,
      placeholder: bounds,
      "aria-label": `${pattern[0] ?? "answer"}: ${bounds}`,
      "data-key": `number ${pattern[0]} ${index}`,
    });
  const parts = pattern.map((word, index) => word ?? box(index));
  const onsubmit = (event) => {
    event.preventDefault();
    actions.play({ text: parts.map((part) => part.value ?? part).join(" ") });
  };
  const shown = parts.map((part) => (typeof part === "string" ? el("b", {}, spaced(part)) : part));
  return el("form.typed", { onsubmit }, shown, el("button.button", { type: "submit" }, "Play"));
}

/** The actions that have no legal move, each of which can be asked about. */
export function barredActions(names, explain) {
  return el(
    "p.note.barred",
    {},
    "Why can I not",
    names.map((name) => button(spaced(name), () => explain(name))),
  );
}

export function waiting(text) {
  return el("div.asking", {}, el("h2.waiting", {}, text));
}

export function result({ verdict, ending, scores }, ...buttons) {
  const score = ({ name, value }, seat) =>
    el("span.counter", { "data-seat": seat }, el("span.swatch"), `${name} `, el("b", {}, value));
  return el(
    "div.asking.result",
    {},
    el("h2", {}, verdict),
    el("span.tip", {}, ending),
    scores.map(score),
    buttons,
  );
}

/** The controls of a replay. They are made once, so that the slider can be dragged through redraws. */
export function stepper(replay) {
  const go = (move) => replay.show(Math.max(0, Math.min(move, replay.last)));
  const slider = el("input", {
    type: "range",
    min: 0,
    "aria-label": "Move",
    oninput: () => go(Number(slider.value)),
  });
  const heading = el("h2");
  const viewers = el("select", {
    "aria-label": "Seen by",
    onchange: () => replay.show(replay.move, viewers.value),
  });
  viewers.append(...replay.viewers.map(({ name, value }) => el("option", { value }, name)));
  const element = el(
    "div.asking.stepper",
    {},
    heading,
    button("Start", () => go(0)),
    button("Back", () => go(replay.move - 1)),
    slider,
    button("Next", () => go(replay.move + 1)),
    button("End", () => go(replay.last)),
    replay.viewers.length > 0 && viewers,
    replay.leave && button("Return to the game", replay.leave, { "data-primary": true }),
  );
  const update = () => {
    heading.textContent = `Move ${replay.move} of ${replay.last}`;
    slider.max = replay.last;
    slider.value = replay.move;
  };
  return { element, update };
}
