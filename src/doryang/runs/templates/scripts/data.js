// A case is addressed by its row: its place in the columns of `index`, worst case first.
const embedded = (id) => JSON.parse(byId(id).textContent);
const index = embedded("index");
const details = embedded("details");

let passages;
const allPassages = () => (passages ??= embedded("passages"));
const passage = (number) => allPassages()[number];

const UNSCORED = { n: "not_applicable", a: "app_failed", j: "judge_failed" };
const statusOf = (metric, row) => UNSCORED[metric.marks[row]] ?? "scored";
const segmentOf = (row) => index.segments[index.segmentOf[row]];
const findingOf = (row) => index.findings[index.findingOf[row]];
const spaced = (name) => name.replaceAll("_", " ");

/** The distance from the best score, from 0 to 1. */
function shortfall(metric, value) {
  const [low, high] = metric.bounds;
  return (metric.higherIsBetter ? high - value : value - low) / (high - low);
}

function scoreChip(metric, row) {
  const status = statusOf(metric, row);
  if (status === "scored") {
    const value = metric.values[row];
    if (metric.unit) {
      const amount = Number(value.toPrecision(3));
      const shown = metric.unit === "dollars" ? `$${amount}` : `${amount} s`;
      return element("span.score", { title: `${metric.name}: ${value}` }, shown);
    }
    const gap = shortfall(metric, value);
    const tone = index.tones.find(([, above]) => gap > above)?.[0] ?? "";
    return element(`span.score.${tone}`, { title: `${metric.name}: ${value}` }, value.toFixed(2));
  }
  const title = `${metric.name}: ${spaced(status)}`;
  return status === "not_applicable"
    ? element("span.score.muted", { title }, "n/a")
    : element("span.score.bad", { title }, "failed");
}
