const rows = () => [...byId("rubric").children];
const goldBoxes = () => [...byId("chunks").querySelectorAll("input")];
const currentOf = (list) => byId(list).querySelector(".current");
const chosenIn = (row) => row.querySelector(":checked");
const firstUnanswered = () => rows().find((row) => !chosenIn(row));

/** Draw the rubric and fill the form with a draft, as `readForm` gives it. */
function drawForm(item, draft) {
  fill(byId("rubric"), item.rubric.map((row, place) => rubricRow(row, place, draft.values[row.metric])));
  byId("note").value = draft.note;
  byId("flag").ariaPressed = String(draft.flagged);
  drawSetFields(draft);
  goToRow(firstUnanswered() ?? rows()[0]);
}

function drawSetFields({ reference, gold }) {
  byId("reference").value = reference;
  goldBoxes().forEach((box, place) => (box.checked = gold.includes(place)));
}

const sameSetFields = (one, other) => one.reference === other.reference && `${one.gold}` === `${other.gold}`;
const textHash = (shown) => shown.split(".")[0];

/** The item's form with a draft's own changes in it: those where its `form` differs from its `base`. */
function withChanges(item, { shown, base, form }) {
  const now = item.draft;
  const pick = (read) => read(read(form) === read(base) ? now : form);
  const written = Object.fromEntries(["note", "flagged", "reference"].map((name) => [name, pick((each) => each[name])]));
  // Ratings and ticks were given for the text that was shown then.
  if (textHash(shown) !== textHash(item.shown)) return { ...now, ...written };
  return {
    ...written,
    values: Object.fromEntries(item.rubric.map(({ metric }) => [metric, pick(({ values }) => values[metric])])),
    gold: [...item.chunks.keys()].filter((place) => pick(({ gold }) => gold.includes(place))),
  };
}

function readForm() {
  return {
    values: Object.fromEntries(rows().map(chosenIn).filter(Boolean).map(({ name, value }) => [name, Number(value)])),
    note: byId("note").value,
    flagged: byId("flag").ariaPressed === "true",
    reference: byId("reference").value,
    gold: goldBoxes().flatMap((box, place) => (box.checked ? [place] : [])),
  };
}

function rubricRow({ metric: name, question, levels }, place, chosen) {
  const row = element("div.row", { role: "radiogroup", tabIndex: -1 },
    element("p", { id: `row-${place}`, dir: "auto" }, question),
    element("div.choices", {}, levels.map((label, value) =>
      element("label.choice", {},
        element("input", { type: "radio", name, value, checked: value === chosen }),
        element("kbd", { ariaHidden: "true" }, `${value + 1}`),
        element("span", { dir: "auto" }, label)))));
  row.setAttribute("aria-labelledby", `row-${place}`);
  row.addEventListener("focusin", () => makeCurrent(row));
  row.addEventListener("click", ({ target, detail }) => detail && target.matches("input") && moveOn(row));
  return row;
}

function makeCurrent(entry) {
  for (const other of entry.parentNode.children) other.classList.toggle("current", other === entry);
}

function goToRow(row = currentOf("rubric")) {
  if (!row) return byId("label").focus({ preventScroll: true });
  makeCurrent(row);
  // On a narrow screen the rubric is below the text, which has to be read first.
  (chosenIn(row) ?? row).focus({ preventScroll: true });
  byId("rubric").scrollTop = row.offsetTop - (byId("rubric").clientHeight - row.offsetHeight) / 2;
}

const moveOn = (row) => goToRow(row.nextElementSibling ?? firstUnanswered() ?? row);
const stepRow = (side) => goToRow(currentOf("rubric")?.[side] ?? undefined);

function choose(place) {
  const row = currentOf("rubric");
  const choice = row?.querySelectorAll("input")[place];
  if (!choice) return;
  choice.checked = true;
  moveOn(row);
}

function goToChunk(chunk) {
  if (!chunk) return;
  makeCurrent(chunk);
  chunk.scrollIntoView({ block: "nearest" });
}

const stepChunk = (side) => goToChunk(currentOf("chunks") ? currentOf("chunks")[side] : document.querySelector(".chunk"));

function tickGold(chunk) {
  goToChunk(chunk);
  chunk?.querySelector("input").click();
}

/** The set names a gold chunk by its id, so chunks that share one are gold together. */
function tickAlike({ target }) {
  for (const box of goldBoxes()) if (box.value === target.value) box.checked = target.checked;
}

function toggleFlag() {
  byId("flag").ariaPressed = String(!readForm().flagged);
}

function edit(id) {
  const box = byId(id);
  box.focus();
  box.setSelectionRange(box.value.length, box.value.length);
}

function copyAnswer(answer) {
  const box = byId("reference");
  box.value = [box.value.trim(), answer].filter(Boolean).join("\n");
  edit("reference");
}
