// A served page starts with every case's scores, and asks for the text of those it shows.
const requested = new Set();
let fetching = false;

/** Fetch what `shown` rows lack, then draw again, which asks for the next batch if one is needed. */
async function fetchTexts(shown) {
  const readsAll = view.search || view.status === "unsupported";
  const wanted = new Set(readsAll ? [...shown, ...index.ids.keys()] : shown);
  const missing = [...wanted].filter((row) => !requested.has(row));
  if (readsAll && (missing.length || fetching)) byId("count").append(" · still searching…");
  if (fetching || !missing.length) return;
  const batch = missing.slice(0, index.texts.most);
  for (const row of batch) requested.add(row);
  fetching = true;
  try {
    keepTexts(batch, await post(index.texts.address, batch.map((row) => index.ids[row])));
  } catch (error) {
    for (const row of batch) requested.delete(row);
    return byId("count").append(` · The cases' text did not load: ${error.message}`);
  } finally {
    fetching = false;
  }
  selected = undefined;
  show();
}

function keepTexts(batch, found) {
  const offset = allPassages().length;
  for (const text of found.passages) allPassages().push(text);
  for (const [place, detail] of Object.entries(found.details)) {
    const row = batch[place];
    for (const chunk of detail.chunks ?? []) chunk[0] += offset;
    detail.facts.unshift(...(index.texts.facts[row] ?? []));
    details[row] = detail;
    delete rowTexts[row];
  }
}
