const help = byId("keys");
const turnPage = (id, direction) => byId(id).scrollBy(0, direction * 0.8 * byId(id).clientHeight);
const digits = (prefix, action) =>
  Array.from({ length: 9 }, (_, place) => [`${prefix}Digit${place + 1}`, () => action(place)]);

/** By place on the keyboard, so that they hold under a Korean, Arabic or any other layout. */
const ITEM_KEYS = new Map([
  ...digits("", choose),
  ...digits("Shift+", (place) => tickGold(document.querySelectorAll(".chunk")[place])),
  ["Enter", submit],
  ["ArrowUp", () => stepRow("previousElementSibling")],
  ["ArrowDown", () => stepRow("nextElementSibling")],
  ["KeyN", () => edit("note")],
  ["KeyF", toggleFlag],
  ["KeyS", skip],
  ["KeyJ", () => stepChunk("nextElementSibling")],
  ["KeyK", () => stepChunk("previousElementSibling")],
  ["KeyG", () => tickGold(currentOf("chunks") ?? document.querySelector(".chunk"))],
  ["KeyR", () => edit("reference")],
  ["KeyC", () => copyAnswer(item.answer)],
  ["KeyE", promote],
  ["Shift+KeyE", unpromote],
  ["PageUp", () => turnPage("retrieved", -1)],
  ["PageDown", () => turnPage("retrieved", 1)],
  ["Shift+PageUp", () => turnPage("answered", -1)],
  ["Shift+PageDown", () => turnPage("answered", 1)],
]);
const MAY_REPEAT = /Arrow|Page|Key[JK]/;

function keyName({ code, key, shiftKey }) {
  const onNumberPad = code.startsWith("Numpad");
  const name = !onNumberPad ? code : /^\d$/.test(key) ? `Digit${key}` : key;
  return shiftKey ? `Shift+${name}` : name;
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const name = keyName(event);
  if (event.target.matches("textarea")) {
    // Safari ends a composition before the key that ends it, and says so only by this code.
    if (event.keyCode === 229 || !["Enter", "Escape"].includes(name)) return;
    event.preventDefault();
    return goToRow();
  }
  if (event.key === "?" || name === "Shift+Slash") return help.open ? help.close() : help.showModal();
  if (help.open || (name === "Enter" && event.target.matches("button, a"))) return;

  const action = name === "KeyU" ? undo : item && ITEM_KEYS.get(name);
  if (!action) return;
  event.preventDefault();
  if (event.repeat && !MAY_REPEAT.test(name)) return;
  if (!ready()) return ignoreKey();
  action();
  keepDraft();
});

const BUTTONS = { submit, skip, undo, promote, flag: toggleFlag, copy: () => copyAnswer(item.answer) };
for (const [id, action] of Object.entries(BUTTONS)) {
  byId(id).onclick = ({ detail: clicks }) => {
    if (!ready()) return;
    // After a click of the mouse, Enter should submit and not press this button again.
    if (clicks) goToRow();
    action();
    keepDraft();
  };
}
byId("item-panes").oninput = keepDraft;
byId("show-keys").onclick = () => help.showModal();
byId("close-keys").onclick = () => help.close();
help.onclose = () => goToRow();
