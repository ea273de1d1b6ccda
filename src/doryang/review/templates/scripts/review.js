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
let lastFinished = null;

const ready = () => !waiting && !glancing;

function markBusy() {
  byId("item-panes").ariaBusy = String(!ready());
  for (const box of document.querySelectorAll("textarea")) box.readOnly = waiting;
}

function say(words, tone = "") {
  fill(byId("status"), words).className = tone;
  for (const animation of byId("status").getAnimations()) animation.currentTime = 0;
}

function showError(message) {
  fill(byId("error"), message).hidden = !message;
  if (message) byId("error").scrollIntoView({ block: "nearest" });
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

const draftName = () => `${item.key} ${item.id}`;
const drafts = () => JSON.parse(sessionStorage.getItem(DRAFTS) ?? "[]");
const currentDraft = () => ({ shown: item.shown, base: item.draft, form: readForm() });

/** What was typed outlasts a reload, a new sign-in, and an undo. */
function keepDraft() {
  if (!item) return;
  const others = drafts().filter(([name]) => name !== draftName());
  sessionStorage.setItem(DRAFTS, JSON.stringify([...others, [draftName(), currentDraft()]].slice(-KEPT_DRAFTS)));
}

/** Show the other person's edit before this reviewer can save over it. */
function reportNewerEdit(cause) {
  const { reference, gold } = item.draft;
  const chunks = gold.map((place) => place + 1).join(", ") || "none";
  const now = item.set.id ? `Its gold chunks are now: ${chunks}. Its reference is now: ${reference || "none"}` : "It is not in the set now.";
  showError(`${cause} What you typed is kept. To save it, press E.\n${now}`);
  startGlance();
  markBusy();
}

function showItem(next, draft) {
  item = next;
  drawItem(item);
  drawForm(item, draft ? withChanges(item, draft) : item.draft);
  scrollTo(0, 0);
  startGlance();
  if (draft && !sameSetFields(draft.base, item.draft) && !sameSetFields(readForm(), item.draft)) {
    reportNewerEdit("This case has been changed since you began to edit it.");
  }
}

/** Take in what the set holds now. A field that differs from `base` keeps what was typed. */
function showSet(fresh, base) {
  const draft = { ...currentDraft(), base: { ...item.draft, ...base } };
  if (textHash(fresh.shown) === textHash(item.shown)) {
    item = fresh;
    drawAbout(item);
    drawSetFields(withChanges(item, draft));
  } else {
    showItem(fresh, draft);
  }
  keepDraft();
}

function show(state) {
  const wasEmpty = !byId("empty").hidden;
  item = state.item;
  lastFinished = state.last;
  drawProgress(state.progress);
  byId("item-panes").hidden = !item;
  if (!item) fill(byId("about"));
  byId("empty").hidden = Boolean(item);
  if (item) {
    showItem(item, new Map(drafts()).get(draftName()));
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
      showError(null);
      then(state);
      show(state);
    } catch (error) {
      signedIn = error.status !== 401;
      // An undo that is refused must not stand in the way of earlier ones.
      if (action === "undo" && error.status === 400) lastFinished = null;
      showError(item ? `${error.message} What you typed is kept.` : error.message);
    }
  }
  waiting = false;
  markBusy();
  if (!item && signedIn) poll = setTimeout(() => advance("next"), POLL_MS);
}

function submit() {
  const { values, note, flagged } = readForm();
  const open = firstUnanswered();
  if (open && !flagged) {
    goToRow(open);
    return say("Answer every row, or flag the item.", "warn");
  }
  say("");
  advance("label", { key: item.key, shown: item.shown, values, note, flagged }, ({ revealed, saved }) => {
    const form = readForm();
    const differs = saved.flagged !== form.flagged || revealed.some(({ metric, level }) => form.values[metric] !== level);
    drawRevealed(item, revealed);
    // The server has the label now, and an undo brings it back from there.
    Object.assign(item.draft, { values, note, flagged });
    keepDraft();
    sayLeft("", differs && "The ratings and flag that you sent first had arrived, and stay. To change them, press U.");
  });
}

function skip() {
  advance("skip", { key: item.key }, () => {
    const { note, flagged } = readForm();
    sayLeft("Skipped.", (flagged || note.trim()) && "A skip saves no flag or note. To save them, press U, then Enter.");
  });
}

/** On leaving an item, name all that was entered for it and is not saved. */
function sayLeft(done, aboutLabel) {
  const aboutSet = !sameSetFields(readForm(), item.draft) && "Your changes to the reference and gold chunks are not in the set. To save them, press U, then E.";
  const warnings = [aboutLabel, aboutSet].filter(Boolean);
  say([done, ...warnings].join(" ").trim(), warnings.length ? "warn" : "");
}

function undo() {
  advance("undo", { key: lastFinished }, ({ undone }) => {
    if (undone) hideRevealed();
    say(undone ? "Undone." : "There is nothing to undo.");
  });
}

function promote() {
  changeSet(async () => {
    const { reference, gold } = readForm();
    const { item: fresh, case: id, added, notes } = await post("/review/promote", { key: item.key, shown: item.shown, reference, gold });
    showError(null);
    showSet(fresh, { reference, gold });
    say([added && `Added to the set as ${id}.`, ...notes].filter(Boolean).join(" "), notes.length > (added ? 0 : 1) ? "warn" : "good");
  });
}

function unpromote() {
  changeSet(async () => {
    const { item: fresh, removed } = await post("/review/unpromote", { key: item.key });
    showError(null);
    if (!removed) return say("You have no edit of this case to undo.");
    // A case that leaves the set stays in the form, so that E can add it again.
    const { reference, gold } = (fresh.set.id ? item : fresh).draft;
    showSet(fresh, { reference, gold });
    say(fresh.set.id ? "Your edit is undone. The case stays in the set." : "Taken out of the set.");
  });
}

/** The item stays on show, so labelling goes on while this is under way. */
function changeSet(request) {
  const attempt = promoting.then(async (earlierWorked) => {
    try {
      // A request that waited behind a refused one was made without knowing why.
      if (earlierWorked) await request();
      return earlierWorked;
    } catch (error) {
      say("");
      if (error.status === 409) {
        showSet(error.said.item);
        reportNewerEdit(error.message);
      } else {
        showError(`The case set: ${error.message}`);
      }
      return false;
    } finally {
      if (promoting === attempt) promoting = Promise.resolve(true);
    }
  });
  promoting = attempt;
}

hideRevealed();
advance("next");
