/** No one reads an item in less. Keys that come sooner were meant for another. */
const GLANCE_MS = 250;
const POLL_MS = 5000;
const KEPT_DRAFTS = 20;
const DRAFTS = `drafts:${byId("review").dataset.reviewer}`;

let item = null;
let waiting = false;
let glancing = null;
let promoting = Promise.resolve(true);
let poll = null;
/** Naming the item to undo makes it safe to try again after a reply was lost. */
const finished = [];

const ready = () => !waiting && !glancing;

function markBusy() {
  byId("desk").ariaBusy = String(!ready());
  for (const box of document.querySelectorAll("textarea")) box.readOnly = waiting;
}

function say(words, tone = "") {
  fill(byId("status"), words).className = tone;
  for (const animation of byId("status").getAnimations()) animation.currentTime = 0;
}

function report(trouble) {
  fill(byId("trouble"), trouble).hidden = !trouble;
  if (trouble) byId("trouble").scrollIntoView({ block: "nearest" });
}

function startGlance() {
  clearTimeout(glancing);
  glancing = setTimeout(() => {
    glancing = null;
    markBusy();
  }, GLANCE_MS);
}

/** A run of keys that began before the item showed is ignored to its end, not from its middle. */
function ignoreKey() {
  startGlance();
  say("Keys pressed before the item showed were ignored.", "warn");
}

const draftName = () => `${item.key} ${item.shown}`;
const drafts = () => JSON.parse(sessionStorage.getItem(DRAFTS) ?? "[]");

/** What was typed outlasts a reload, a new sign-in, and an undo. */
function keepDraft() {
  if (!item) return;
  const others = drafts().filter(([name]) => name !== draftName());
  sessionStorage.setItem(DRAFTS, JSON.stringify([...others, [draftName(), readForm()]].slice(-KEPT_DRAFTS)));
}

function show(state) {
  const wasEmpty = !byId("empty").hidden;
  item = state.item;
  drawProgress(state.progress);
  byId("desk").hidden = !item;
  if (!item) fill(byId("about"));
  byId("empty").hidden = Boolean(item);
  if (item) {
    drawItem(item);
    drawForm(item, new Map(drafts()).get(draftName()) ?? item.draft);
    scrollTo(0, 0);
    startGlance();
  } else if (!wasEmpty) {
    byId("empty").focus();
  }
}

/** Make a request that changes the item on show. If it fails, the page stays as it was. */
async function advance(action, body = {}, then = () => {}) {
  let signedIn = true;
  waiting = true;
  clearTimeout(poll);
  markBusy();
  // Leaving an item whose promotion has just failed would hide what was typed for it.
  if (await promoting) {
    try {
      const state = await post(`/review/${action}`, body);
      report(null);
      then(state);
      show(state);
    } catch (error) {
      signedIn = error.status !== 401;
      // An undo that is refused must not stand in the way of earlier ones.
      if (action === "undo" && error.status === 400) finished.pop();
      report(item ? `${error.message} What you typed is kept.` : error.message);
    }
  }
  waiting = false;
  markBusy();
  if (!item && signedIn) poll = setTimeout(() => advance("next"), POLL_MS);
}

function submit() {
  const { values, note, flagged, reference, gold } = readForm();
  const open = firstUnanswered();
  if (open && !flagged) {
    goToRow(open);
    return say("Answer every row, or flag the item.", "warn");
  }
  say("");
  advance("label", { key: item.key, shown: item.shown, values, note, flagged }, ({ revealed }) => {
    finished.push(item.key);
    drawRevealed(item, revealed);
    if (revealed.some(({ metric, level }) => values[metric] !== level)) {
      return say("Your earlier label of that item had arrived, and stands. To change it, press U.", "warn");
    }
    if (reference !== item.draft.reference || `${gold}` !== `${item.draft.gold}`) {
      say("Labelled. Your reference and gold chunks are not in the set: to add them, press U, then E.", "warn");
    }
  });
}

function skip() {
  advance("skip", { key: item.key }, () => {
    finished.push(item.key);
    say("Skipped.");
  });
}

function undo() {
  const key = finished.at(-1);
  advance("undo", { key }, ({ undone }) => {
    finished.pop();
    if (undone) hideRevealed();
    say(undone ? "Undone." : "There is nothing to undo.");
  });
}

function promote() {
  const { reference, gold } = readForm();
  changeSet("promote", { shown: item.shown, reference, gold }, ({ case: id, added, notes }) => {
    item.promoted = true;
    Object.assign(item.draft, { reference, gold });
    say([added ? `Added to the set as ${id}.` : `The set has it as ${id}.`, ...notes].join(" "), notes.length ? "warn" : "good");
  });
}

function unpromote() {
  changeSet("unpromote", {}, ({ removed }) => {
    item.promoted = false;
    say(removed ? "Taken out of the set." : "It was not added from here.");
  });
}

/** The item stays on show, so labelling goes on while this is under way. */
function changeSet(action, body, then) {
  const attempt = promoting.then(async () => {
    try {
      then(await post(`/review/${action}`, { key: item.key, ...body }));
      drawAbout(item);
      report(null);
      return true;
    } catch (error) {
      report(`The evaluation set: ${error.message}`);
      return false;
    } finally {
      if (promoting === attempt) promoting = Promise.resolve(true);
    }
  });
  promoting = attempt;
}

hideRevealed();
advance("next");
