// What the page is built of. All from the report enters it as a text node or a property, never as markup.

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) {
    node.append(child ?? "");
  }
  return node;
}

const colour = (index) => `var(--c${index % 9})`;
const limitColour = (limit) => colour(LIMITS.indexOf(limit));
const cacheColour = (result) => colour(result === "hit" ? 0 : 1);
const countOf = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const formatTime = (microseconds) => microseconds < 1e6
  ? `${(microseconds / 1e3).toFixed(1)} ms` : `${(microseconds / 1e6).toFixed(2)} s`;

function block(start, length, total, background, title, tag = "div") {
  const node = element(tag, { className: "block", title });
  const percent = (part) => `${100 * part / (total || 1)}%`;
  Object.assign(node.style, { left: percent(start), width: percent(length), background });
  return node;
}

const track = (blocks) => element("div", { className: "track" }, blocks);
const lane = (label, middle, value) => element("div", { className: "lane" },
  element("span", {}, label), middle, element("span", {}, value));

function legendItem(background, text) {
  const swatch = element("span", { className: "swatch" });
  swatch.style.background = background;
  return element("li", {}, swatch, text);
}

function factList(facts) {
  return element("dl", {}, facts.filter(([, text]) => text).flatMap(
    ([label, text]) => [element("dt", {}, label), element("dd", {}, text)]));
}

const fragmentOf = (parts) => `#${new URLSearchParams(parts)}`;
const linkTo = (parts, text) => element("a", { href: fragmentOf(parts) }, text);
const item = (...children) => element("li", {}, ...children);
const warning = (isBad, text) => isBad ? element("span", { className: "bad" }, text) : text;

// The first few items, and the others behind a summary.
function foldedList(items, shown) {
  const rest = items.slice(shown);
  const list = (some) => some.reduce((ul, one) => (ul.append(one), ul), element("ul", {}));
  return [list(items.slice(0, shown)),
    rest.length ? element("details", {}, element("summary", {}, `${rest.length} more`), list(rest)) : ""];
}

function nameSlice({ members, sharedFunctions, name }) {
  if (members.length) {
    return members.length === 1 ? members[0].shortName : countOf(members.length, "kernel");
  }
  return sharedFunctions.length === 1 ? `function ${sharedFunctions[0]}` : name;
}

const timeOfSlice = (slice) =>
  formatTime(slice.microseconds) + (slice === slowestSlice ? ", the slowest slice" : "");
const sliceItem = (slice) => element("li", { className: "slice-item" },
  linkTo({ slice: slice.id }, nameSlice(slice)), element("span", {}, `${slice.target}, ${timeOfSlice(slice)}`));
const describeCompile = (slice) =>
  `${timeOfSlice(slice)}; cache ${slice.cache}${slice.whyCompiled ? `: ${slice.whyCompiled}` : ""}`;
