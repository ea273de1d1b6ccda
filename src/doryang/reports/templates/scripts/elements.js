const byId = (id) => document.getElementById(id);

/** An element. Strings become text nodes, which is what keeps users' text from being markup. */
function element(tagAndClasses, properties, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const made = Object.assign(document.createElement(tag), properties);
  made.classList.add(...classes.filter(Boolean));
  return fill(made, ...children);
}

/** Replace an element's children. Lists are flattened, and absent or empty entries left out. */
function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) parent.append(child);
  return parent;
}

const tag = (text, tone = "") => element(`span.tag.${tone}`, {}, text);
const grouped = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
