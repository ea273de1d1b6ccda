// From mildest to gravest: where marks overlap, the gravest shows.
const LABELS = {
  supported: { name: "Supported", tone: "good", source: "Source", gravity: 1 },
  not_found: { name: "Not confirmed", tone: "warn", source: "Closest passage", gravity: 2 },
  contradicted: { name: "Contradicted", tone: "bad", source: "Conflicts with", gravity: 3 },
};

const gravest = (labels) => labels.reduce((a, b) => (b.gravity > a.gravity ? b : a));
const isUnsupported = ({ label }) => label !== LABELS.supported;

// Offsets count code points, whereas a string's own indices count UTF-16 units.
const codePoints = (text) => Array.from(text);
const excerpt = (text, { start, end }) => codePoints(text).slice(start, end).join("");

/** A verdict's claims, gathered by the sentence that makes them. */
function sentencesOf(verdict) {
  const spans = new Map();
  for (const claim of verdict?.claims ?? []) {
    const { start, end } = claim;
    const key = `${start}:${end}`;
    if (!spans.has(key)) spans.set(key, { start, end, claims: [], views: [], sourceViews: [] });
    spans.get(key).claims.push(claim);
  }
  return [...spans.values()].map((sentence) => ({
    ...sentence,
    label: gravest(sentence.claims.map((claim) => LABELS[claim.label])),
  }));
}

/** The answer's unsupported sentences, by the judge that finds most. */
function unsupportedIn(detail) {
  return (detail?.verdicts ?? [])
    .map(([, verdicts]) => sentencesOf(verdicts.answer_support).filter(isUnsupported))
    .reduce((most, found) => (found.length > most.length ? found : most), []);
}

/** Cut a text at the edges of some spans, and `wrap(piece, covering, offset)` the pieces inside any. */
function marked(text, spans, wrap) {
  const points = codePoints(text);
  const edges = spans
    .filter(({ start, end }) => start < end)
    .flatMap((span) => [[span.start, span], [span.end, span]])
    .sort(([a], [b]) => a - b);
  const covering = new Set();
  const pieces = [];
  let done = 0;
  for (const [edge, span] of [...edges, [points.length]]) {
    const piece = points.slice(done, edge).join("");
    if (piece) pieces.push(covering.size ? wrap(piece, [...covering], done) : piece);
    if (!covering.delete(span)) covering.add(span);
    done = edge;
  }
  return pieces;
}

/** Pointing at a view lights up its sentences everywhere; choosing it also brings `role`'s other end into sight. */
function link(view, sentences, role) {
  const otherEnd = role === "views" ? "sourceViews" : "views";
  const related = () => sentences.flatMap(({ views, sourceViews }) => [...views, ...sourceViews]);
  const light = (on) => () => related().forEach((other) => other.classList.toggle("lit", on));
  for (const sentence of sentences) sentence[role].push(view);
  view.tabIndex = 0;
  view.onmouseenter = view.onfocus = light(true);
  view.onmouseleave = view.onblur = light(false);
  view.onclick = () => {
    for (const other of document.querySelectorAll(".chosen")) other.classList.remove("chosen");
    for (const other of related()) other.classList.add("chosen");
    sentences[0][otherEnd][0]?.scrollIntoView({ block: "nearest" });
  };
  view.onkeydown = (event) => event.key === "Enter" && view.click();
  return view;
}

/** A piece of the answer or the reference that starts at `offset`, with the claims' unsupported words marked. */
function markedWords(piece, offset, claims) {
  const words = claims
    .flatMap(({ unsupported = [] }) => unsupported)
    .map(([start, end]) => ({ start: Math.max(start - offset, 0), end: end - offset }));
  return marked(piece, words, unsupportedWords);
}

function markedSentences(text, sentences) {
  return marked(text, sentences, (piece, covering, offset) => {
    const { tone, name } = gravest(covering.map(({ label }) => label));
    const words = markedWords(piece, offset, covering.flatMap(({ claims }) => claims));
    return link(element(`mark.${tone}`, { title: name }, words), covering, "views");
  });
}

/** A chunk's text. The answer's sources are coloured; the reference's show when pointed at. */
function markedSources(text, chunk, answer, reference) {
  const spans = (sentences, coloured) =>
    sentences.flatMap((sentence) =>
      sentence.claims.flatMap(({ sources = [], label }) =>
        sources
          .filter((source) => source.chunk === chunk)
          .map((source) => ({ ...source, sentence, label: coloured && LABELS[label] })),
      ),
    );
  return marked(text, [...spans(answer, true), ...spans(reference, false)], (piece, covering) => {
    const labels = covering.map(({ label }) => label).filter(Boolean);
    const mark = element(`mark.${labels.length ? gravest(labels).tone : "quiet"}`, {}, piece);
    return link(mark, covering.map(({ sentence }) => sentence), "sourceViews");
  });
}

/** For `claimCards`: a claim's best source among the chunks, under the numbers of all that support it. */
const amongChunks = (chunks) => ({ label, sources = [] }) => {
  const quoted = sources.length && chunks[sources[0].chunk];
  if (!quoted) return { title: "No passage comes close" };
  const ranks = [...new Set((label === "supported" ? sources : [sources[0]]).map(({ chunk }) => chunk + 1))];
  return {
    title: `${LABELS[label].source} · chunk${ranks.length > 1 ? "s" : ""} ${ranks.join(", ")}`,
    quote: excerpt(passage(quoted[0]), sources[0]),
  };
};

/** For `claimCards`: a claim's source in the answer or the reference, where the judge names a passage. */
const inText = (field, text) => ({ label, sources = [] }) =>
  sources.length
    ? { title: `${LABELS[label].source} · ${field}`, quote: excerpt(text, sources[0]) }
    : { title: `Checked against the whole ${field}` };

/** Each claim beside its best source, with the judge's reasoning. The supported are folded away. */
function claimCards(text, sentences, sourceOf) {
  const card = (sentence, claim) => {
    const label = LABELS[claim.label];
    const { title, quote } = sourceOf(claim);
    // Listed as well as marked: a screen reader skips the marks, and a reworded claim has none.
    const words = claim.unsupported?.map(([start, end]) => `“${excerpt(text, { start, end })}”`).join(", ");
    const made = element(`div.claim.${label.tone}`, {},
      element("div", {},
        element("small", {}, element("b", {}, label.name), ` · support ${claim.support.toFixed(2)}`),
        prose(claim.text ?? markedWords(excerpt(text, claim), claim.start, [claim]))),
      element("div", {},
        element("small", {}, title),
        quote && prose(quote)),
      words && element("p.reasoning", {}, `Unsupported words: ${words}.`),
      claim.reasoning && element("p.reasoning", { dir: "auto" }, claim.reasoning));
    return link(made, [sentence], "views");
  };
  const cards = (supported) =>
    sentences.flatMap((sentence) =>
      sentence.claims
        .filter((claim) => (claim.label === "supported") === supported)
        .map((claim) => card(sentence, claim)),
    );
  const supported = cards(true);
  return [cards(false), supported.length && folded(counted(supported.length, "supported claim"), supported)];
}
