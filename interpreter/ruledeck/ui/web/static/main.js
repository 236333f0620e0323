// The page: it draws the newest scene from the server, and turns clicks into requests.

import * as detail from "./detail.js";
import * as dock from "./dock.js";
import { button, byId, el, fill, keepingFocus, spaced } from "./dom.js";
import { moveFocusByArrows } from "./keys.js";
import { changedSince, markChanged, slideCards, survey } from "./motion.js";
import { Replay } from "./replay.js";
import { Selection } from "./selection.js";
import { follow, get, post, Refusal } from "./server.js";
import { drawLog, drawPanels, entries, lastMove } from "./side.js";
import { drawTable, fitCards, revealLit } from "./table.js";

const CLOCK_TICK_MS = 250;

const table = byId("table");
const page = {
  live: null, // the newest scene
  scene: null, // the one that is drawn, which in a replay is a past one
  replay: null,
  stepper: null,
  selection: new Selection([]),
  note: null, // the answer to the player's last request
  hinted: new Set(),
  changed: new Set(),
  deadline: 0,
};

// Drawing

function receive(scene) {
  page.live = scene;
  page.deadline = performance.now() + scene.seconds_left * 1000;
  if (scene.is_replay && !page.replay) startReplay();
  if (page.replay) page.replay.last = scene.last_move;
  if (page.replay && page.scene) draw();
  else show(scene);
}

function show(scene) {
  const old = page.scene;
  const before = survey(table);
  const hasMoved = old?.position !== scene.position || old.moves_made !== scene.moves_made;
  page.scene = scene;
  if (hasMoved || old.is_auto !== scene.is_auto) {
    page.selection = new Selection(scene.question?.moves ?? []);
    document.body.removeAttribute("data-sending");
    page.hinted = new Set();
    page.note = null;
    detail.close();
  }
  draw();
  drawPanels(byId("panels"), scene.table.panels);
  drawLog(byId("log"), scene.log, showWholeLog);
  if (!hasMoved) return;
  const changed = changedSince(before, table);
  if (changed.size) page.changed = changed;
  markChanged(table, page.changed);
  slideCards(before, table);
  scrollToLit();
  announce(scene);
}

function scrollToLit() {
  revealLit(table, byId("dock").getBoundingClientRect().top);
}

function draw() {
  const { scene, live, selection, hinted } = page;
  const controls = {
    lit: selection.lit,
    picked: selection.picked,
    hinted,
    attach,
    openPile: detail.openPile,
  };
  document.title = `${live.question ? "Your move · " : ""}${scene.title}`;
  document.body.dataset.position = scene.position;
  fill(byId("title"), scene.title);
  fill(byId("phases"), scene.table.phases.join(" › "));
  keepingFocus(() => {
    fill(byId("tools"), tools());
    fill(byId("notes"), notes());
    drawQuestion();
    drawTable(table, scene, controls);
  }, byId("dock"));
  markChanged(table, page.changed);
  tickClock();
}

function drawQuestion() {
  const { scene, stepper } = page;
  const root = byId("question");
  byId("dock").toggleAttribute("data-asking", Boolean(scene.question));
  if (stepper) {
    stepper.update();
    if (!stepper.element.isConnected) fill(root, stepper.element);
  } else if (scene.question) {
    fill(root, dock.question(scene, page.selection, { play, pick, cancel, listBarred, point }));
  } else if (scene.result) {
    const again =
      scene.seat !== null &&
      button("Play again", () => propose("rematch"), { "data-primary": true });
    fill(root, dock.result(scene.result, again));
  } else {
    fill(root, dock.waiting(scene.status));
  }
}

function tools() {
  const { live, replay } = page;
  const isPlaying = live.seat !== null && !replay;
  return [
    isPlaying && [
      button("Hint", hint, { disabled: !live.question }),
      button("Undo", () => propose("undo"), { disabled: !live.can_undo }),
      button("Save", save),
    ],
    !replay && button("Replay", reviewGame),
    button("Rules", () => attempt(async () => detail.openRules(await get("rules")))),
    isPlaying && autoSwitch(live.is_auto),
  ];
}

function autoSwitch(isOn) {
  const onchange = () => attempt(() => post("auto", { on: !isOn }));
  const box = el("input", { type: "checkbox", checked: isOn, "data-key": "auto", onchange });
  return el("label", { title: "Questions with one answer are answered for you" }, box, "Auto");
}

function notes() {
  const { scene, live, note, replay } = page;
  const isOpening = scene.goal && !replay && !live.can_undo && !scene.result;
  const last = lastMove(scene.log);
  return [
    isOpening && el("p.goal", {}, el("b", {}, "Goal: "), scene.goal),
    last && el("p.last", { "aria-hidden": "true" }, el("b", {}, `${last.text} `), last.detail),
    scene.notice && el("p.note", {}, scene.notice),
    scene.failure && el("pre.note.bad", { tabindex: 0 }, scene.failure),
    replay && scene.result && dock.result(scene.result),
    live.proposal && proposal(live.proposal),
    note,
  ];
}

function proposal({ text, is_asked, is_own }) {
  const answer = (label, agrees) => button(label, () => attempt(() => post("consent", { agrees })));
  const answers = is_asked
    ? [answer("Agree", true), answer("Refuse", false)]
    : is_own && answer("Withdraw", false);
  return el("p.note", {}, text, answers);
}

function say(note) {
  page.note = note;
  draw();
}

function announce(scene) {
  const last = lastMove(scene.log);
  const asked = scene.question && (scene.question.prompt || "Your move");
  const words = [last?.text, last?.detail, asked, scene.result?.verdict];
  fill(byId("announcer"), words.filter(Boolean).join(" "));
}

function tickClock() {
  const seconds = Math.max(0, Math.ceil((page.deadline - performance.now()) / 1000));
  const clock = byId("clock");
  if (clock) fill(clock, `${seconds} s left`);
}

/** Outlines what a move's button would act on. */
function point(ids) {
  for (const element of table.querySelectorAll(".target")) {
    element.toggleAttribute("data-pointed", ids.includes(element.dataset.key));
  }
}

// Choosing a move

function attach(element, thing) {
  element.addEventListener("click", (event) =>
    choose(element, thing, event.pointerType === "touch"),
  );
  element.addEventListener("pointerenter", (event) => {
    if (event.pointerType === "mouse") detail.preview(element, thing);
  });
  element.addEventListener("focus", () => {
    if (element.matches(":focus-visible")) detail.preview(element, thing);
  });
  element.addEventListener("pointerleave", detail.endPreview);
  element.addEventListener("blur", detail.endPreview);
}

function choose(element, thing, isTouch) {
  const { selection } = page;
  const pick = { target: thing.id };
  const continued = [selection, selection.cleared()].find((each) => each.lit.has(thing.id));
  const isAgain = selection.picked.has(thing.id) && continued !== selection;
  detail.close();
  if (isAgain) return selection.decided ? play(selection.decided) : cancel();
  if (!continued) return askWhyNot(element, thing);
  const next = continued.with(pick);
  // A finger cannot hover, so its first tap on a card shows the card, and the second plays it.
  const isReading = isTouch && element.matches(".card") && !continued.picks.length;
  // A click on what was not lit only changes the player's mind; it does not play.
  if (next.decided && !isReading && continued === selection) return play(next.decided);
  select(next);
  if (isReading) detail.preview(table.querySelector("[data-picked]"), thing);
}

function select(selection) {
  page.selection = selection;
  page.note = null;
  detail.close();
  draw();
  if (selection.picks.length) scrollToLit();
}

function pick(word) {
  select(page.selection.with(word));
}

function cancel() {
  select(page.selection.cleared());
}

// Requests

/** Shows a refusal's reason in the dock. */
async function attempt(request) {
  try {
    await request();
  } catch (error) {
    refuse(error);
  }
}

function refuse(error) {
  if (!(error instanceof Refusal)) throw error;
  say(el("p.note.bad", {}, error.message));
}

/** Further clicks do nothing until the move is refused, or the next position is drawn. */
async function play({ text, once }) {
  if (document.body.hasAttribute("data-sending")) return;
  document.body.toggleAttribute("data-sending", true);
  try {
    await post("move", { move: text, once, position: page.scene.position });
  } catch (error) {
    document.body.removeAttribute("data-sending");
    refuse(error);
  }
}

/** The answer to a request about this position; null if the game has since left it. */
async function ask(name, body = {}) {
  const { position } = page.scene;
  const answer = await post(name, { ...body, position });
  return position === page.scene.position ? answer : null;
}

function askWhyNot(element, thing) {
  detail.pin(element, thing, []);
  if (!page.scene.question) return;
  attempt(async () => {
    const answer = await ask("why", { target: thing.id, beginnings: page.selection.beginnings });
    if (answer && element.isConnected) detail.pin(element, thing, answer.reasons);
  });
}

function listBarred(reasons = null) {
  const why = reasons && el("div.note", {}, detail.whyNot(reasons));
  say([dock.barredActions(page.scene.question.barred, explain), why]);
}

function explain(action) {
  attempt(async () => {
    const answer = await ask("why", { target: "", beginnings: [action] });
    if (answer) listBarred(answer.reasons);
  });
}

function hint() {
  say(el("p.note", {}, "Thinking…"));
  attempt(async () => {
    const answer = await ask("hint");
    const move = page.selection.moves.find((each) => each.text === answer?.move);
    if (!move) return;
    page.hinted = new Set(move.steps.flatMap((step) => step.targets));
    const advice = [el("b", {}, `Try ${spaced(move.text)}`), answer.reason && `: ${answer.reason}`];
    const accept = button("Play it", () => play(move));
    say(el("p.note", {}, advice, accept));
  });
}

function propose(what) {
  attempt(() => ask("propose", { what }));
}

function save() {
  attempt(async () => say(el("p.note", {}, (await post("save")).message)));
}

function showWholeLog() {
  attempt(async () => detail.openDialog("Log", entries(await get("log", page.replay?.query))));
}

// Replay

function startReplay(leave = null) {
  const onScene = (scene) => page.replay === replay && show(scene);
  const replay = new Replay(page.live, { onScene, onRefusal: refuse, leave });
  page.replay = replay;
  page.stepper = dock.stepper(replay);
}

function reviewGame() {
  startReplay(() => {
    page.replay = null;
    page.stepper = null;
    show(page.live);
  });
  page.replay.show(page.live.last_move);
}

moveFocusByArrows(table, ".target");
moveFocusByArrows(byId("dock"), ".move");
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && page.scene && !byId("dialog").open) cancel();
});
addEventListener("pointerdown", (event) => {
  if (!event.target.closest("#detail")) detail.close();
});
addEventListener("resize", () => fitCards(table));
setInterval(tickClock, CLOCK_TICK_MS);
follow(receive, (trouble) => fill(byId("connection"), trouble));
