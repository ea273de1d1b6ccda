const PAGE_SIZE = 25;
const MOST_SEGMENT_OPTIONS = 1000;
const PREVIEW_LENGTH = 300;

const controls = Object.fromEntries(
  [...byId("filters").querySelectorAll("[name]")].map((control) => [control.name, control]),
);
const anySegment = controls.segment.options[0];
const anyScore = controls.bin.options[0];

const foundCauses = new Map(
  [...new Set(index.findingOf)].map((rule) => index.findings[rule]).filter(Boolean).map(({ cause, title }) => [cause, title]),
);
controls.cause.append(...[...foundCauses].map(([cause, title]) => new Option(title, cause)));
controls.cause.hidden = !foundCauses.size;

function drawControls(view) {
  const metric = metricOf(view);
  const segments = index.segments.slice(0, MOST_SEGMENT_OPTIONS).map((_, code) => code);
  if (Number(view.segment) >= segments.length) segments.push(Number(view.segment));
  fill(controls.segment, anySegment, segments.map((code) => new Option(index.segments[code]?.slice(0, 80), code)));
  fill(controls.bin, anyScore, metric && binOptions(metric));
  controls.bin.hidden = !metric;
  for (const [name, control] of Object.entries(controls)) {
    const value = view[name] ?? "";
    if (control.value !== value) control.value = value;
    control.classList.toggle("active", Boolean(value));
  }
  byId("clear").hidden = !view.note && !Object.keys(controls).some((name) => view[name]);
}

function binOptions({ bounds: [low, high] }) {
  const edge = (bin) => Number((low + ((high - low) * bin) / index.bins).toFixed(6));
  return Array.from({ length: index.bins }, (_, bin) => new Option(`${edge(bin)} to ${edge(bin + 1)}`, bin));
}

/** Draw one page of `rows`, and return it. `go` changes the view, and `addressOf` names a changed view. */
function drawList(view, rows, go, addressOf) {
  const pages = Math.max(Math.ceil(rows.length / PAGE_SIZE), 1);
  const page = Math.min(Math.max(parseInt(view.page) || 1, 1), pages);
  const first = (page - 1) * PAGE_SIZE;
  const shown = rows.slice(first, first + PAGE_SIZE);
  const chosen = metricOf(view);
  // The chosen metric stands first, so that it is in sight however narrow the screen.
  const metrics = chosen ? [chosen, ...index.metrics.filter((other) => other !== chosen)] : index.metrics;
  const total = counted(index.ids.length, "case");
  const focused = document.activeElement.id;

  fill(byId("count"), rows.length < index.ids.length ? `${grouped(rows.length)} of ${total}` : total,
    view.note && ", in the chosen group",
    chosen && ` · ${chosen.name}: ${chosen.description}`);
  fill(byId("list").tHead, element("tr", {},
    element("th", { scope: "col" }, "Case"),
    metrics.map((metric) => metricHeading(metric, view, go))));
  fill(byId("list").tBodies[0],
    shown.map((row) => caseRow(row, metrics, go, addressOf)),
    !rows.length && element("tr", {},
      element("td.empty", { colSpan: metrics.length + 1 }, "No case matches these filters.")));

  const turn = (id, label, to) =>
    element("button", { id, disabled: to === page || to < 1 || to > pages, onclick() {
      go({ page: to });
      byId("cases").scrollIntoView();
    } }, label);
  fill(byId("pages"), pages > 1 && [
    element("span.muted", {}, `${grouped(first + 1)}–${grouped(first + shown.length)} of ${grouped(rows.length)}`),
    turn("first-page", "First", 1),
    turn("previous-page", "Previous", page - 1),
    turn("next-page", "Next", page + 1),
    turn("last-page", "Last", pages),
  ]);
  if (focused) byId(focused)?.focus({ preventScroll: true });
  return shown;
}

function metricHeading(metric, view, go) {
  const chosen = metric.name === view.metric;
  const sorted = chosen && view.sort !== "id";
  const worstFirst = view.sort !== "best";
  const sort = () =>
    go({ metric: metric.name, sort: sorted && worstFirst ? "best" : "", bin: chosen && view.bin, page: "" });
  const ariaSort = sorted ? (worstFirst === metric.higherIsBetter ? "ascending" : "descending") : null;
  return element("th", { scope: "col", ariaSort },
    element("button", { id: `sort-${index.metrics.indexOf(metric)}`, title: `Sort by ${metric.name}`, onclick: sort },
      spaced(metric.name), !metric.higherIsBetter && "\u00a0↓"));
}

function caseRow(row, metrics, go, addressOf) {
  const id = index.ids[row];
  const detail = details[row] ?? {};
  const doubts = unsupportedIn(detail);
  const preview = (style, text) => text && element(`p.${style}`, { dir: "auto" }, text.slice(0, PREVIEW_LENGTH));
  const open = (event) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    go({ case: id });
  };
  return element("tr", { onclick: open },
    element("td", {},
      element("div.labels", {},
        element("a", { id: `row-${row}`, href: addressOf({ case: id }), title: id }, id),
        segmentOf(row) && tag(segmentOf(row)),
        findingOf(row) && tag(findingOf(row).title.toLowerCase(), "bad"),
        doubts.length && tag(`${doubts.length} unsupported`, gravest(doubts.map(({ label }) => label)).tone)),
      preview("asked", detail.question),
      preview("muted", detail.failure ?? detail.answer)),
    metrics.map((metric) => element("td", {}, scoreChip(metric, row))));
}
