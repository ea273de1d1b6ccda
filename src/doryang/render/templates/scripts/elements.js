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
const unsupportedWords = (text) => element("u.unsupported", { title: "Unsupported words" }, text);
const grouped = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const folded = (summary, ...children) => element("details", {}, element("summary", {}, summary), children);
const pairs = (entries) =>
  element("dl.pairs", {}, entries.map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));

/** A paragraph of users' text. Korean is declared as such, for its line breaks and its font. */
function prose(content, style = "") {
  const paragraph = element(`p.prose.${style}`, { dir: "auto" }, content);
  if (/\p{Script=Hangul}/u.test(paragraph.textContent)) paragraph.lang = "ko";
  return paragraph;
}
