// Narrows the legal moves to one, a click at a time. It knows nothing of the page.
//
// A move is a list of steps: its action, then each argument. A step has a word, and the ids of the
// things on the table that stand for it. A pick is either such an id or a word at some position.

const MOST_UNGROUPED = 7; // moves, beyond which those that begin alike share a button

export class Selection {
  constructor(moves, picks = []) {
    this.moves = moves;
    this.picks = picks;
    this.candidates = moves.map((move) => matched(move, picks)).filter(Boolean);
  }

  with(pick) {
    return new Selection(this.moves, [...this.picks, pick]);
  }

  cleared() {
    return new Selection(this.moves);
  }

  /** The ids that can be clicked next. */
  get lit() {
    return new Set(this.candidates.flatMap(({ move, next }) => move.steps[next]?.targets ?? []));
  }

  /** The ids that have been clicked. */
  get picked() {
    return new Set(this.picks.map((pick) => pick.target).filter(Boolean));
  }

  /** The move, if only one is left and there is nothing more to click for it. */
  get decided() {
    const [only, ...others] = this.candidates;
    return only && !others.length && only.next < 0 ? only.move : null;
  }

  /** The text of each move up to the step that a click would fill, for asking "why not?". */
  get beginnings() {
    if (!this.picks.length) return [];
    const open = this.candidates.filter(({ next }) => next >= 0);
    return [...new Set(open.map(({ move, next }) => words(move).slice(0, next).join(" ")))];
  }

  /** The words of this action's moves with `null` for each number, if they differ in no other. */
  pattern(action) {
    const blanked = this.candidates
      .map(({ move }) => words(move).map((word) => (/^-?\d+$/.test(word) ? null : word)))
      .filter((each) => each[0] === action && each.includes(null));
    return new Set(blanked.map(String)).size === 1 ? blanked[0] : null;
  }

  /** What to offer as buttons: `{words, moves, pick}`, where a lone move has no `pick`. */
  get groups() {
    const moves = this.candidates.map(({ move }) => move);
    const alone = (move) => ({ words: words(move), moves: [move] });
    if (moves.length <= MOST_UNGROUPED) return moves.map(alone);
    let index = 0;
    const agree = (move) =>
      index < move.steps.length && wordAt(move, index) === wordAt(moves[0], index);
    while (moves.every(agree)) index += 1;
    const byWord = new Map();
    for (const move of moves) {
      const word = wordAt(move, index);
      byWord.set(word, [...(byWord.get(word) ?? []), move]);
    }
    return [...byWord].map(([word, alike]) =>
      alike.length === 1
        ? alone(alike[0])
        : { words: words(alike[0]).slice(0, index + 1), moves: alike, pick: { index, word } },
    );
  }
}

function words(move) {
  return move.steps.map((step) => step.word);
}

function wordAt(move, index) {
  return move.steps[index]?.word;
}

/** The move with the position of its next clickable step (-1 for none), if it fits the picks. */
function matched(move, picks) {
  const filled = new Set();
  const next = () => move.steps.findIndex((step, at) => step.targets.length && !filled.has(at));
  for (const pick of picks) {
    const index = pick.target ? next() : pick.index;
    const step = move.steps[index];
    if (!(pick.target ? step?.targets.includes(pick.target) : step?.word === pick.word))
      return null;
    filled.add(index);
  }
  return { move, next: next() };
}
