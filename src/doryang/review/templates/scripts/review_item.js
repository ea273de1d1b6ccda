const absent = (words) => element("p.muted", {}, words);

/** Show what there is to read of an item. */
function drawItem(item) {
  drawAbout(item);
  fill(byId("history"),
    item.history.length && element("h2.caption", {}, counted(item.history.length, "earlier turn")),
    item.history.map(({ role, content }) => element("div.turn", {}, element("small", {}, role), prose(content))));
  fill(byId("question"), item.question ? prose(item.question, "question") : absent("No question was recorded."));
  fill(byId("answer"),
    item.failure && element("p.notice.bad.prose", {}, `The application failed: ${item.failure}`),
    item.answer ? prose(item.answer) : absent("No answer was recorded."));
  fill(byId("chunk-count"), item.chunks.length && `${item.chunks.length}, in the order retrieved`);
  fill(byId("chunks"), item.chunks.length ? item.chunks.map(chunkCard) : absent("No chunks were recorded."));
  for (const pane of document.querySelectorAll(".reading")) pane.scrollTop = 0;
  // Earlier turns must not push the question out of sight.
  const asked = byId("asked");
  asked.scrollTop = item.history.length ? byId("question-title").offsetTop - asked.clientHeight / 3 : 0;
}

function drawAbout({ segment, run, set, seenJudge, reference, draft }) {
  fill(byId("about"),
    segment && tag(segment, "accent"),
    tag(run === "production" ? run : `run ${run}`),
    set.id && tag("in the case set", "good"),
    seenJudge && tag("you have seen the judge's scores", "warn"));
  fill(byId("promote-name"), set.id ? "Save to set" : "Add to set");
  fill(byId("set-note"),
    set.problem ? `The set cannot be read: ${set.problem}` : set.id ? `From the set's case ${set.id}.` : "Not in the set yet.",
    set.otherGold && ` Saving keeps ${counted(set.otherGold, "other gold chunk")}, not shown here.`);
  // The judge scored against this one, so the rubric's questions are about it too.
  fill(byId("run-reference"), reference && reference.trim() !== draft.reference &&
    [element("h2.caption", {}, "Reference recorded with the answer"), prose(reference)]);
}

function chunkCard({ id, text }, place) {
  return element("article.card.chunk", {},
    element("header", {},
      element("b", {}, `${place + 1}`),
      element("code.muted", { title: id ?? "" }, id),
      element("label", {},
        element("input", {
          type: "checkbox",
          ariaLabel: `Chunk ${place + 1} is gold`,
          value: id || text,
          oninput: tickAlike,
        }),
        "Gold",
        place < 9 && element("kbd", { ariaHidden: "true" }, `⇧${place + 1}`))),
    prose(text));
}

function drawProgress({ labelled, waiting }) {
  fill(byId("counts"), `${grouped(labelled)} labelled · ${grouped(waiting)} waiting`);
  Object.assign(byId("progress"), { max: labelled + waiting || 1, value: labelled });
}

/** Set the judge's scores of the item just labelled beside the reviewer's. */
function drawRevealed(item, rows) {
  fill(byId("last"),
    element("div", {}, element("h2.caption", {}, "Last label"), prose(item.question ?? item.id, "gist")),
    rows.map(({ metric, level, value, judge, agrees, members, reasoning }) =>
      element("div", {},
        element("h3.caption", {}, metric.replaceAll("_", " "),
          tag(`You: ${item.rubric.find((row) => row.metric === metric)?.levels[level]} (${value})`),
          judge === null ? tag("Not judged") : tag(`Judge: ${judge} · ${agrees ? "agrees" : "differs"}`, agrees ? "good" : "warn")),
        members && element("small", {}, members),
        reasoning.some(([text]) => text) &&
          prose(reasoning.map(([text, isMarked]) => (isMarked ? unsupportedWords(text) : text)), "reasoning"))));
  byId("last").scrollTo(0, 0);
}

function hideRevealed() {
  fill(byId("last"), absent("The judge's scores stay hidden until your label is in. They then appear here, beside yours."));
}
