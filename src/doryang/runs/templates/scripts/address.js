// The address holds the whole view, so that links, reloading and the Back button need nothing else.
let view = {};
let rows = [];
let selected;
const blamed = new Set(index.blamed);

function addressOf(changes) {
  const set = Object.entries({ ...view, ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(set)}`;
}

function visit(hash, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", Object.assign(new URL(location), { hash }));
  show();
}

const go = (changes, options) => visit(addressOf(changes), options);

function show() {
  view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const selection = addressOf({ case: "", page: "" });
  if (selection !== selected) {
    selected = selection;
    rows = selectRows(view);
    drawControls(view);
  }
  const shown = drawList(view, rows, go, addressOf);

  const row = index.ids.indexOf(view.case);
  if (index.texts) fetchTexts(row < 0 ? shown : [row, ...shown]);
  if (row < 0) {
    if (view.case) byId("count").prepend(`There is no case “${view.case}” in this run. `);
    return dialog.close();
  }
  const among = stepsFrom(row);
  const place = among.indexOf(row);
  const neighbours = place < 0 ? {} : {
    place: `${grouped(place + 1)} of ${grouped(among.length)}${blamed.has(row) ? " blamed" : ""}`,
    previous: among[place - 1],
    next: among[place + 1],
  };
  const pageOf = (other) => Math.floor(rows.indexOf(other) / PAGE_SIZE) + 1;
  return showCase(row, neighbours, (other) => go({ case: index.ids[other], page: pageOf(other) }, { replace: true }));
}

/** Stepping stays among the blamed cases, in the order of the page, or else among the others. */
function stepsFrom(row) {
  if (!blamed.has(row)) return rows.filter((other) => !blamed.has(other));
  const listed = new Set(rows);
  return index.blamed.filter((other) => listed.has(other));
}

function revealList() {
  if (dialog.open || !location.hash.includes("=")) return;
  byId("cases").scrollIntoView();
  byId("cases").focus({ preventScroll: true });
}

dialog.onclose = () => {
  if (dialog.open || !index.ids.includes(view.case)) return;
  const row = index.ids.indexOf(view.case);
  go({ case: "" }, { replace: true });
  byId(`row-${row}`)?.focus({ preventScroll: true });
};

byId("filters").oninput = ({ target: { name, value } }) => {
  const bin = name === "metric" ? "" : view.bin;
  go({ bin, page: "", [name]: value }, { replace: name === "search" && Boolean(view.search) });
};

document.onclick = (event) => {
  const hash = event.target.closest("a")?.getAttribute("href");
  if (!hash?.startsWith("#") || event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  if (event.target.closest(".top")) return byId(hash.slice(1)).scrollIntoView();
  visit(hash);
  return revealList();
};

document.onkeydown = (event) => {
  if (event.key !== "/" || dialog.open || event.target === controls.search) return;
  event.preventDefault();
  controls.search.focus();
};

addEventListener("hashchange", show);
show();
revealList();
