// Shows what a move changed: cards slide from where they were, and changed things are marked.
//
// Pieces have no lasting ids, which could give secrets away. So a card that has arrived in a zone is
// taken to be one of the same name that has left another.

const SLIDE = { duration: 320, easing: "ease-out" };

/** What is on the table now, to pass to `showChanges` after the next drawing. */
export function survey(root) {
  const cards = [...root.querySelectorAll(".zone .card[data-name]")].map((element) => ({
    element,
    name: element.dataset.name,
    zone: element.closest(".zone").dataset.zone,
    box: element.getBoundingClientRect(),
  }));
  const tracked = [...root.querySelectorAll("[data-track]")];
  return { cards, values: new Map(tracked.map(({ dataset }) => [dataset.track, dataset.value])) };
}

/** The counters and squares whose values differ from those surveyed. */
export function changedSince(before, root) {
  const isChanged = ([key, value]) => before.values.has(key) && before.values.get(key) !== value;
  return new Set([...survey(root).values].filter(isChanged).map(([key]) => key));
}

export function markChanged(root, keys) {
  for (const element of root.querySelectorAll("[data-track]")) {
    element.toggleAttribute("data-changed", keys.has(element.dataset.track));
  }
}

export function slideCards(before, root) {
  if (!before.cards.length || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const unmatched = new Set(before.cards);
  const take = (isSame) => {
    const found = [...unmatched].find(isSame);
    unmatched.delete(found);
    return found;
  };
  const now = survey(root).cards;
  const stayed = now.map((card) => take((old) => old.name === card.name && old.zone === card.zone));
  now.forEach(({ element, name, box }, index) => {
    const old = stayed[index] ?? take((each) => each.name === name);
    const from = old
      ? { translate: `${old.box.left - box.left}px ${old.box.top - box.top}px` }
      : { opacity: 0, scale: 0.8 };
    element.animate([{ ...from, offset: 0 }], SLIDE);
  });
}
