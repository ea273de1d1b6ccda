const GROUNDED = { answer: "answer_support", reference: "reference_support" };

const part = (title, ...children) => element("section", {}, element("h3", {}, title), children);

function drawCase(body, row, judge) {
  const detail = details[row];
  const pane = (...children) => element("div.pane", { tabIndex: -1 }, children);
  // A page may have its own account of a case, which then stands in place of the cause.
  const opening = byId(`opening-${row}`)?.content.cloneNode(true);
  if (!detail) return fill(body, pane(withoutText(row), opening ?? causePart(row), scoresPart(row, [])));

  const [judgeName, verdicts] = detail.verdicts[judge] ?? [null, {}];
  const sentences = {
    answer: sentencesOf(verdicts[GROUNDED.answer]),
    reference: sentencesOf(verdicts[GROUNDED.reference]),
  };
  const grounded = (title, field) => {
    const [text, verdict] = [detail[field], verdicts[GROUNDED[field]]];
    const supported = sentences[field].filter((sentence) => !isUnsupported(sentence)).length;
    const tally = `${supported} of ${counted(sentences[field].length, "sentence")} supported`;
    return text && part([title, verdict?.claims && element("small", {}, `${tally}, by ${judgeName}`)],
      prose(markedSentences(text, sentences[field])),
      verdict?.reason && element("p.muted", {}, `Not judged: ${verdict.reason}`),
      claimCards(text, sentences[field], amongChunks(detail.chunks ?? [])));
  };
  const heldTo = (title, field, other) => {
    const verdict = verdicts[`${field}_in_${other}`];
    if (!verdict) return null;
    const found = verdict.claims?.filter(({ label }) => label === "supported").length;
    const tally = verdict.claims && `${found} of ${counted(verdict.claims.length, "claim")} in the ${other}, by ${judgeName}`;
    return part([title, tally && element("small", {}, tally)],
      verdict.reason && element("p.muted", {}, `Not judged: ${verdict.reason}`),
      claimCards(detail[field], sentencesOf(verdict), inText(other, detail[other])));
  };
  const choose = (other) => {
    drawCase(body, row, other);
    body.querySelector("[aria-pressed=true]").focus();
  };
  return fill(body,
    pane(
      detail.verdicts.length > 1 && judgeButtons(detail.verdicts, judge, choose),
      detail.history && folded(counted(detail.history.length, "earlier turn"),
        pairs(detail.history.map(({ role, content }) => [role, prose(content)]))),
      detail.question && part("Question", prose(detail.question, "question")),
      opening ?? (detail.failure
        ? element("p.notice.bad.prose", {}, `The application failed: ${detail.failure}`)
        : causePart(row)),
      grounded("Answer", "answer"),
      grounded("Reference", "reference"),
      heldTo("Answer against the reference", "answer", "reference"),
      heldTo("Reference against the answer", "reference", "answer"),
      scoresPart(row, detail.reasons),
      ratingsPart(verdicts, judgeName),
      !detail.chunks && idsPart(detail),
      detail.facts.length && part("Details", pairs(detail.facts))),
    detail.chunks && pane(idsPart(detail), chunksPart(detail, sentences, verdicts.chunk_usefulness)));
}

function withoutText(row) {
  if (index.texts) return element("p.muted", {}, "Loading…");
  const id = index.ids[row];
  const word = /^[\w./:@-]+$/.test(id) ? id : `'${id.replaceAll("'", "'\\''")}'`;
  const command = `doryang show ${index.run} ${id.startsWith("-") ? "-- " : ""}${word}`;
  return element("p.notice", {}, "This page keeps the text of the worst cases only. For this one, run ",
    element("code.command", {}, command));
}

function causePart(row) {
  const finding = findingOf(row);
  if (!finding) return null;
  const scores = finding.metrics
    .map((name) => index.metrics.find((metric) => metric.name === name))
    .filter((metric) => statusOf(metric, row) === "scored")
    .slice(0, 2)
    .map((metric) => `${metric.name} ${metric.values[row].toFixed(2)}`);
  return element("div.notice.diagnosis", {},
    element("p", {}, element("b", {}, `${finding.title}. `), finding.text, scores.length && ` (${scores.join(", ")})`, "."),
    index.also[row] && element("p", {}, index.also[row]),
    element("p.muted", {}, `Try: ${finding.advice}`));
}

function judgeButtons(judges, current, choose) {
  return element("div.judges", { role: "group", ariaLabel: "Judge" },
    judges.map(([name, verdicts], judge) => {
      const doubts = sentencesOf(verdicts[GROUNDED.answer]).filter(isUnsupported).length;
      return element("button", { ariaPressed: String(judge === current), onclick: () => choose(judge) },
        name, doubts && tag(`${doubts} unsupported`, "warn"));
    }));
}

function scoresPart(row, reasons) {
  return part("Scores", element("div.scores", {},
    index.metrics.map((metric, column) => {
      const status = statusOf(metric, row);
      const remark = [status !== "scored" && spaced(status), reasons[column]].filter(Boolean).join(": ");
      return element("div", {}, scoreChip(metric, row),
        element("span", {}, metric.name, !metric.higherIsBetter && " ↓", remark && element("small", {}, remark)));
    })));
}

function ratingsPart(verdicts, judgeName) {
  const reasoned = Object.entries(verdicts).filter(([, verdict]) => verdict.reasoning);
  return reasoned.length && part(["Reasoning", element("small", {}, `by ${judgeName}`)],
    pairs(reasoned.map(([aspect, { value, reasoning }]) => [`${spaced(aspect)} ${value.toFixed(2)}`, prose(reasoning)])));
}

const goldOf = (detail) => new Map(detail.gold?.filter(([, grade]) => grade > 0));

function idsPart(detail) {
  const gold = goldOf(detail);
  const graded = [...gold.values()].some((grade) => grade !== 1);
  const retrieved = detail.retrieved && new Set(detail.retrieved);
  const goldTag = ([id, grade]) => {
    const missed = retrieved && !retrieved.has(id);
    const remarks = [graded && `grade ${grade}`, missed && "not retrieved"].filter(Boolean);
    return tag([id, ...remarks].join(" · "), missed ? "bad" : retrieved && "good");
  };
  const tags = (ids) => ids?.map((id) => (gold.has(id) ? tag(`${id} ✓`, "good") : tag(id)));
  const lists = [
    ["Gold", detail.gold && [...gold].map(goldTag)],
    ["Retrieved", tags(detail.retrieved)],
    ["Cited", tags(detail.cited)],
    ["Looked up", tags(detail.lookup)],
  ].filter(([, found]) => found);
  return lists.length && part("Ids",
    pairs(lists.map(([name, found]) => [name, element("span.tags", {}, found.length ? found : "none")])));
}

function chunksPart(detail, sentences, usefulness) {
  const gold = goldOf(detail);
  return part(["Chunks", element("small", {}, detail.chunks.length ? "in the order retrieved" : "none were retrieved")],
    detail.chunks.map(([number, id], place) => {
      const verdict = usefulness?.chunks?.[place];
      return element("article.card.chunk", {},
        element("header", {},
          element("b", {}, `${place + 1}`),
          element("code.muted", {}, id),
          gold.has(id) && tag("gold", "good"),
          detail.cited?.includes(id) && tag("cited", "accent"),
          verdict && (verdict.useful ? tag("useful", "good") : tag("not useful"))),
        prose(markedSources(passage(number), place, sentences.answer, sentences.reference)),
        verdict?.reasoning && element("p.reasoning", { dir: "auto" }, verdict.reasoning));
    }));
}
