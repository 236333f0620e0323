// Arrow keys move the focus to the nearest card or square in that direction.

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SIDEWAYS_COST = 3; // how much worse it is to be off the line than further along it

export function moveFocusByArrows(root, selector) {
  root.addEventListener("keydown", (event) => {
    const direction = DIRECTIONS[event.key];
    if (!direction || event.altKey || !event.target.matches(selector)) return;
    event.preventDefault();
    nearest(event.target, root.querySelectorAll(selector), direction)?.focus();
  });
}

function centre(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [left + width / 2, top + height / 2];
}

function nearest(from, elements, [dx, dy]) {
  const [x, y] = centre(from);
  let best = null;
  let least = Infinity;
  for (const element of elements) {
    const [toX, toY] = centre(element);
    const along = (toX - x) * dx + (toY - y) * dy;
    const across = Math.abs((toX - x) * dy + (toY - y) * dx);
    const cost = along + SIDEWAYS_COST * across;
    if (along > 1 && cost < least) [best, least] = [element, cost];
  }
  return best;
}
