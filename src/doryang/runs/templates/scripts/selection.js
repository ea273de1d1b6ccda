// Which rows a view selects, in which order. A view holds the parameters of the page's address.
const metricOf = (view) => index.metrics.find(({ name }) => name === view.metric);

function selectRows(view) {
  const tests = rowTests(view);
  return orderedRows(metricOf(view), view.sort).filter((row) => tests.every((test) => test(row)));
}

function rowTests(view) {
  const metric = metricOf(view);
  const tests = [];
  if (view.segment) tests.push((row) => index.segmentOf[row] === Number(view.segment));
  if (view.cause) tests.push((row) => findingOf(row)?.cause === view.cause);
  if (view.bin && metric) tests.push((row) => metric.marks[row] === view.bin);
  if (view.note) {
    const noted = new Set(index.notes[Number(view.note)]);
    tests.push((row) => noted.has(row));
  }
  if (view.status === "unsupported") {
    tests.push((row) => unsupportedIn(details[row]).length > 0);
  } else if (view.status) {
    const among = metric ? [metric] : index.metrics;
    tests.push((row) => among.some((one) => statusOf(one, row) === view.status));
  }
  for (const word of searchable(view.search ?? "").split(/\s+/).filter(Boolean)) {
    tests.push(containing(word));
  }
  return tests;
}

// NFC, since macOS hands over Korean with its syllables taken apart.
const searchable = (text) => text.normalize("NFC").toLowerCase();
const rowTexts = [];
const passageTexts = [];

function containing(word) {
  const inPassage = ([number]) => (passageTexts[number] ??= searchable(passage(number))).includes(word);
  return (row) => (rowTexts[row] ??= rowText(row)).includes(word) || details[row]?.chunks?.some(inPassage);
}

function rowText(row) {
  const { question, answer, reference, failure, reasons, facts, retrieved, gold } = details[row] ?? {};
  const lists = [reasons, retrieved, facts?.map(([, value]) => value), gold?.map(([id]) => id)];
  return searchable([index.ids[row], segmentOf(row), question, answer, reference, failure, ...lists.flat()].join("\n"));
}

const orders = new Map();

function orderedRows(metric, sort) {
  const key = sort === "id" ? sort : `${sort} ${metric?.name}`;
  if (!orders.has(key)) orders.set(key, index.ids.map((_, row) => row).sort(comparison(metric, sort)));
  return orders.get(key);
}

function comparison(metric, sort) {
  if (sort === "id") {
    const { compare } = new Intl.Collator("en", { numeric: true });
    return (a, b) => compare(index.ids[a], index.ids[b]);
  }
  const direction = sort === "best" ? -1 : 1;
  if (!metric) return (a, b) => direction * (a - b);
  // A case without a score is neither good nor bad, so it comes last both ways.
  const keys = metric.values.map((value) => (value === null ? 2 : -direction * shortfall(metric, value)));
  return (a, b) => keys[a] - keys[b] || direction * (a - b);
}
