"use strict";
// Everything from the report enters the page as a text node or a property, never as markup.

const report = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

const ROWS_AT_ONCE = 500;
const MOST_LINK_ADVICE = 5;
const LIMITS = ["nothing", "VGPRs", "SGPRs", "LDS", "workgroup size"];
const CACHE_RESULTS = { hit: "from the cache", miss: "compiled", off: "compiled, cache off" };

// By the kind of advice, and from the most pressing down.
const PROBLEMS = {
  generic: "in generic mode",
  dynamicStack: "with a stack of unknown depth",
  scratch: "with scratch memory",
  lds: "limited by LDS",
  vgprs: "limited by VGPRs",
  sgprs: "limited by SGPRs",
  workgroup: "limited by the workgroup size",
};

// One for each kernel of each target.
const kernels = report.targets.flatMap((target) => target.kernels.map((kernel) => ({
  ...kernel,
  target: target.target,
  sliceIndex: kernel.slice,
  slice: target.slices[kernel.slice],
  source: kernel.sourceFile && kernel.sourceFile + (kernel.line ? `:${kernel.line}` : ""),
  limits: kernel.occupancy &&
    (kernel.occupancy.limitedBy.length ? kernel.occupancy.limitedBy : ["nothing"]),
})));

// Building blocks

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

function block(start, length, total, background, title) {
  const node = element("div", { className: "block", title });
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

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  }
  return groups;
}

// The overview

// One for each kernel, with its build for each target.
const rows = [...groupBy(kernels, (kernel) => kernel.name)].map(([name, builds]) => ({ name, builds }));
const hasProblem = (kernel, kind) => kernel.advice.some((advice) => advice.kind === kind);
const sliceId = (kernel) => `${kernel.target}/${kernel.sliceIndex}`;

const slices = report.targets.flatMap((target) => target.slices);
const linkTime = Math.max(0, ...report.phases.map((p) => p.startMicroseconds + p.microseconds));

function drawSummary() {
  document.title = byId("title").textContent = `Link of ${report.output}`;
  const hits = slices.filter((slice) => slice.cache === "hit").length;
  byId("summary").textContent = [
    countOf(rows.length, "kernel"),
    report.targets.map((target) => target.target).join(", ") || "no device image",
    `${countOf(slices.length, "slice")}, ${hits.toLocaleString("en")} from the cache`,
    formatTime(linkTime),
    report.producer,
  ].join(" \u00b7 ");
  byId("error").hidden = !report.error;
  byId("error").textContent = `The link failed:\n${report.error}`;
}

function drawAttention() {
  const items = Object.entries(PROBLEMS).flatMap(([kind, words]) => {
    const count = rows.filter((row) => row.builds.some((k) => hasProblem(k, kind))).length;
    const link = element("a", { href: `#problem=${kind}` }, `${countOf(count, "kernel")} ${words}`);
    return count ? element("li", {}, link) : [];
  });
  byId("attention").append(...(items.length ? items : [element("li", {}, "No kernel does.")]));
  const advice = report.advice.slice(0, MOST_LINK_ADVICE).map(({ text }) => element("li", {}, text));
  byId("link-advice").append(...advice);
  if (report.advice.length > MOST_LINK_ADVICE) {
    const rest = report.advice.slice(MOST_LINK_ADVICE).map(({ text }) => element("li", {}, text));
    byId("link-advice").after(element("details", {},
      element("summary", {}, `${rest.length} more`), element("ul", {}, rest)));
  }
}

function drawSupplied() {
  const names = new Set(report.targets.flatMap((target) => target.supplied));
  byId("supplied").textContent = [...names].join(", ");
  byId("supplied-section").hidden = !names.size;
}

function drawOccupancy() {
  const known = kernels.filter((kernel) => kernel.occupancy);
  for (const [target, ofTarget] of groupBy(known, (kernel) => kernel.target)) {
    const byWaves = [...groupBy(ofTarget, (kernel) => kernel.occupancy.waves)];
    const lanes = byWaves.sort(([a], [b]) => b - a).map(([waves, group]) => {
      let start = 0;
      const blocks = [...groupBy(group, (kernel) => kernel.limits[0])].map(([limit, { length }]) => {
        const title = `${countOf(length, "kernel")} limited by ${limit}`;
        start += length;
        return block(start - length, length, ofTarget.length, limitColour(limit), title);
      });
      return lane(`${waves} of ${group[0].occupancy.maxWaves} waves`, track(blocks), group.length);
    });
    byId("occupancy").append(element("div", {}, element("h3", {}, target), lanes));
  }
  byId("occupancy-legend").append(...(known.length
    ? LIMITS.map((limit) => legendItem(limitColour(limit), limit))
    : [element("li", {}, "Occupancy is known only for AMD GPUs.")]));
}

function sliceBlock(target, slice, index, members) {
  const contents = members.length === 1 ? members[0].shortName
    : members.length ? countOf(members.length, "kernel") : slice.name;
  const node = block(slice.startMicroseconds, slice.microseconds, linkTime, cacheColour(slice.cache),
    `${target} slice ${index}: ${contents}; ${formatTime(slice.microseconds)}`);
  node.classList.add("slice");
  node.onclick = () => {
    location.hash = new URLSearchParams({ slice: `${target}/${index}` });
    byId("kernel-section").scrollIntoView();
  };
  return node;
}

function drawTimeline() {
  const phaseColour = (index) => colour(2 + index);
  const phaseText = (phase) => `${phase.name}: ${formatTime(phase.microseconds)}`;
  const steps = report.phases.map((phase, index) => block(
    phase.startMicroseconds, phase.microseconds, linkTime, phaseColour(index), phaseText(phase)));
  const bySlice = groupBy(kernels, (kernel) => kernel.slice);
  const placed = report.targets.flatMap(({ target, slices }) => slices.map((slice, index) => (
    { slice, node: sliceBlock(target, slice, index, bySlice.get(slice) ?? []) })));
  const threads = [...groupBy(placed, ({ slice }) => slice.thread)].sort(([a], [b]) => a - b);
  const ticks = [0, 1, 2, 3, 4].map((n) => element("span", {}, formatTime(linkTime * n / 4)));
  byId("timeline").append(
    lane("steps", track(steps)),
    ...threads.map(([thread, items]) => lane(`worker ${thread}`, track(items.map((i) => i.node)))),
    lane("", element("div", { className: "axis" }, ticks)));
  byId("timeline-legend").append(
    ...[...new Set(slices.map((slice) => slice.cache))].map(
      (result) => legendItem(cacheColour(result), `slice ${CACHE_RESULTS[result]}`)),
    ...report.phases.map((phase, index) => legendItem(phaseColour(index), phaseText(phase))));
}

function drawReplans() {
  const items = report.targets.flatMap(({ target, replans }) =>
    replans.map(({ text }) => element("li", {}, `${target}: ${text}`)));
  byId("replans").append(...items);
  byId("replan-section").hidden = !items.length;
}

function drawMembers() {
  const body = byId("members").tBodies[0];
  for (const { target = "host", members } of [report, ...report.targets]) {
    for (const { member, taken, reason } of members) {
      const cells = [member, target, taken ? "taken" : "left", reason];
      body.append(element("tr", {}, cells.map((text) => element("td", {}, text))));
    }
  }
  if (!body.rows.length) {
    byId("members").replaceWith(element("p", {}, "No archive member has device code."));
  }
}

// One kernel

function describeNote(note) {
  const location = note.location ? `${note.location}, ` : "";
  return `${location}in ${note.function}: ${note.text}${note.id ? ` [${note.id}]` : ""}`;
}

function factList(facts) {
  return element("dl", {}, facts.filter(([, text]) => text).flatMap(
    ([label, text]) => [element("dt", {}, label), element("dd", {}, text)]));
}

function buildFacts(kernel) {
  const { slice } = kernel;
  const others = slice && slice.kernels.length - 1;
  const company = others && [" with ", element("a",
    { href: `#${new URLSearchParams({ slice: sliceId(kernel) })}` }, countOf(others, "other kernel")),
  `: ${slice.reason}`];
  const known = kernel.vgprs !== null;
  return factList([
    ["Mode", kernel.customStateMachine ? "generic, with a custom state machine" : kernel.mode],
    ["Registers", known && `${kernel.vgprs} VGPRs, ${kernel.agprs} AGPRs, ${kernel.sgprs} SGPRs`],
    ["Spills", known && `${kernel.vgprSpills} VGPRs, ${kernel.sgprSpills} SGPRs`],
    ["Scratch", known && countOf(kernel.scratchBytes, "byte") +
      (kernel.dynamicStack ? ", and a stack of unknown depth" : "")],
    ["Code", kernel.codeBytes && countOf(kernel.codeBytes, "byte")],
    ["Slice", slice && [`${kernel.sliceIndex},`, ...company || [" alone"]]],
    ["Compile", slice && `${formatTime(slice.microseconds)}, cache ${slice.cache}` +
      (slice.whyCompiled ? `: ${slice.whyCompiled}` : "")],
    ["Lean", kernel.lean ? "yes" : kernel.leanObstacle && `no, because of ${kernel.leanObstacle}`],
    ...kernel.spmdBlockers.map((note) => ["Blocks SPMD", describeNote(note)]),
    ...kernel.globalizedVariables.map(
      (note) => ["Globalized", `to ${note.placement}, ${describeNote(note)}`]),
  ]);
}

function occupancyPanel({ occupancy, maxWorkgroupSize }) {
  const lanes = Object.entries(occupancy.limits).map(([limit, waves]) => lane(
    element("span", { className: occupancy.limitedBy.includes(limit) ? "bad" : "" }, limit),
    track([block(0, waves, occupancy.maxWaves, limitColour(limit), countOf(waves, "wave"))]),
    `${waves} of ${occupancy.maxWaves}`));
  const heading = `Waves that each resource allows, in workgroups of ${maxWorkgroupSize}`;
  return element("div", { className: "limits" }, element("h3", {}, heading), lanes);
}

function ldsPanel({ lds, ldsBytes }) {
  const text = (v) => `${countOf(v.bytes, "byte")} at ${v.offset}: ${v.readableName}`;
  return element("div", { className: "lds" },
    element("h3", {}, `LDS: ${countOf(ldsBytes ?? 0, "byte")}`),
    track(lds.map((v, index) => block(v.offset, v.bytes, ldsBytes, colour(index), text(v)))),
    element("ul", { className: "legend" }, lds.map((v, i) => legendItem(colour(i), text(v)))));
}

function buildPanel(kernel) {
  return element("div", { className: "build" },
    element("h3", {}, kernel.target),
    element("ul", { className: "advice" }, kernel.advice.map(({ text }) => element("li", {}, text))),
    buildFacts(kernel),
    kernel.occupancy && occupancyPanel(kernel),
    kernel.lds.length ? ldsPanel(kernel) : null);
}

function detailsOf({ builds }) {
  const [first] = builds;
  const names = factList([
    ["Name", first.readableName],
    ["Symbol", first.name],
    ["Source", first.source && `${first.source}, in ${first.object}`],
  ]);
  return element("tr", { className: "details" }, element("td", { colSpan: columns.length },
    names, element("div", { className: "panels" }, builds.map(buildPanel))));
}

// The table of kernels

function occupancyCell({ occupancy, limits }) {
  const { waves, maxWaves, limitedBy } = occupancy;
  return [track([block(0, waves, maxWaves, limitColour(limits[0]), "")]),
    `${waves}/${maxWaves} ${limitedBy.join(", ")}`];
}

const spillsOf = (kernel) => kernel.vgprs === null ? null : kernel.vgprSpills + kernel.sgprSpills;
const usesScratch = (kernel) => kernel.scratchBytes > 0 || kernel.dynamicStack;
const warning = (isBad, text) => isBad ? element("span", { className: "bad" }, text) : text;

// `value` sorts, and is shown unless there is a `cell`. A column without a width shares the rest.
// Of several targets a cell shows the one with the highest value, or with `lowIsBad` the lowest.
const columns = [
  { title: "Kernel", value: (k) => k.shortName,
    cell: (k) => element("button", { type: "button" }, k.shortName) },
  { title: "Source", width: 150, value: (k) => k.source, cell: (k) => k.source.split("/").pop() },
  { title: "Mode", width: 85, value: (k) => k.mode,
    cell: (k) => warning(k.mode === "generic", k.mode) },
  { title: "VGPRs", width: 70, number: true, value: (k) => k.vgprs },
  { title: "AGPRs", width: 70, number: true, value: (k) => k.agprs },
  { title: "SGPRs", width: 70, number: true, value: (k) => k.sgprs },
  { title: "Spills", width: 65, number: true, value: spillsOf,
    cell: (k) => warning(spillsOf(k), spillsOf(k)) },
  { title: "Scratch", width: 80, number: true, value: (k) => k.scratchBytes,
    cell: (k) => warning(usesScratch(k), k.scratchBytes + (k.dynamicStack ? "+" : "")) },
  { title: "LDS", width: 65, number: true, value: (k) => k.ldsBytes },
  { title: "Occupancy", width: 170, cell: occupancyCell, lowIsBad: true,
    value: (k) => k.occupancy && k.occupancy.waves / k.occupancy.maxWaves },
  { title: "Time", width: 80, number: true, value: (k) => k.slice?.microseconds,
    cell: (k) => formatTime(k.slice.microseconds) },
  { title: "Cache", width: 65, value: (k) => k.slice?.cache },
].filter((column) => !column.width || kernels.some((k) => (column.value(k) ?? null) !== null));

// The view is the URL's fragment: search, target, mode, problem, slice, sort and open.
const FILTERS = ["search", "target", "mode", "problem"];
let view, rowLimit;

function change(key, value) {
  if (value) {
    view.set(key, value);
  } else {
    view.delete(key);
  }
  history.replaceState(null, "", `#${view}`);
}

function worstOf(builds, { value, lowIsBad }) {
  const known = builds.filter((kernel) => (value(kernel) ?? null) !== null);
  const isWorse = (a, b) => lowIsBad ? value(a) < value(b) : value(a) > value(b);
  return known.reduce((worst, kernel) => isWorse(kernel, worst) ? kernel : worst, known[0]);
}

function showDetails(row, node) {
  byId("kernels").querySelector(".details")?.remove();
  byId("kernels").querySelector("[aria-expanded=true]")?.setAttribute("aria-expanded", false);
  if (view.get("open") === row.name) {
    node.after(detailsOf(row));
    node.querySelector("button").setAttribute("aria-expanded", true);
  }
}

function drawRow({ row, builds }) {
  const node = element("tr", { className: "kernel" }, columns.map((column) => {
    const { value, cell = value, number } = column;
    const kernel = worstOf(builds, column);
    const title = column === columns[0] ? kernel.readableName : column.title === "Source" && kernel?.source;
    return element("td", { className: number ? "number" : "", title: title || "" }, kernel && cell(kernel));
  }));
  node.querySelector("button").setAttribute("aria-expanded", false);
  node.onclick = () => {
    change("open", view.get("open") === row.name ? "" : row.name);
    showDetails(row, node);
  };
  return node;
}

function currentFilter() {
  const [search, target, mode, problem] = FILTERS.map((key) => view.get(key) ?? "");
  const words = search.toLowerCase().split(/\s+/);
  const slice = view.get("slice");
  return (k) => {
    k.text ??= [k.shortName, k.readableName, k.name, k.source, k.object].join(" ").toLowerCase();
    return words.every((word) => k.text.includes(word)) && (!target || k.target === target) &&
      (!mode || k.mode === mode) && (!problem || hasProblem(k, problem)) &&
      (!slice || sliceId(k) === slice);
  };
}

// Each kind of problem outweighs all later ones, and fewer waves break a tie.
function urgencyOf(kernel) {
  const kinds = Object.keys(PROBLEMS).slice(0, 3);
  const problems = kinds.reduce((sum, kind) => 2 * sum + hasProblem(kernel, kind), 0);
  return problems + (kernel.occupancy ? 1 - kernel.occupancy.waves / kernel.occupancy.maxWaves : 0);
}

// A "-" before a column's title sorts it downwards.
function currentOrder() {
  const sort = view.get("sort") ?? "";
  const column = columns.find(({ title }) => title === sort.replace(/^-/, ""));
  return { column: column ?? { value: urgencyOf }, direction: column && sort[0] !== "-" ? 1 : -1 };
}

const collator = new Intl.Collator("en", { numeric: true });

// Kernels without a value come last in both directions.
function compareKeys(x, y, direction) {
  if (x === null || y === null) {
    return (x === null) - (y === null);
  }
  return direction * (typeof x === "number" ? x - y : collator.compare(x, y));
}

function drawKernels() {
  const accepts = currentFilter();
  const { column, direction } = currentOrder();
  const matches = rows.map((row) => ({ row, builds: row.builds.filter(accepts) }))
    .filter(({ builds }) => builds.length);
  for (const match of matches) {
    const worst = worstOf(match.builds, column);
    match.key = worst ? column.value(worst) : null;
  }
  matches.sort((a, b) => compareKeys(a.key, b.key, direction));
  const open = matches.findIndex(({ row }) => row.name === view.get("open"));
  const nodes = matches.slice(0, Math.max(rowLimit, open + 1)).map(drawRow);
  byId("kernels").tBodies[0].replaceWith(element("tbody", {}, nodes));
  if (open >= 0) {
    showDetails(matches[open].row, nodes[open]);
  }
  for (const [index, heading] of [...byId("kernels").tHead.rows[0].cells].entries()) {
    heading.ariaSort = columns[index] !== column ? null : direction > 0 ? "ascending" : "descending";
  }
  byId("count").textContent = `${matches.length.toLocaleString("en")} of ` +
    countOf(rows.length, "kernel") + (view.has("slice") ? ", in the chosen slice" : "");
  byId("more").hidden = matches.length <= nodes.length;
}

function readView() {
  view = new URLSearchParams(location.hash.slice(1));
  rowLimit = ROWS_AT_ONCE;
  for (const key of FILTERS) {
    byId(key).value = view.get(key) ?? "";
  }
  drawKernels();
  byId("kernels").querySelector("[aria-expanded=true]")?.focus();
}

function sortBy(column) {
  const order = currentOrder();
  // Of numbers, the greatest are the ones worth a look.
  const downwards = order.column === column ? order.direction > 0 : column.number;
  change("sort", (downwards ? "-" : "") + column.title);
  drawKernels();
}

function setUpTable() {
  const widths = columns.map(({ width }) => width ? `${width}px` : "minmax(0, 1fr)");
  byId("kernels").style.setProperty("--columns", widths.join(" "));
  for (const column of columns) {
    byId("kernels").tHead.rows[0].append(element("th",
      { className: column.number ? "number" : "", scope: "col", onclick: () => sortBy(column) },
      element("button", { type: "button" }, column.title)));
  }
  for (const key of ["target", "mode"]) {
    const values = new Set(kernels.flatMap((kernel) => kernel[key] ?? []));
    byId(key).append(...[...values].map((value) => new Option(value, value)));
    byId(key).hidden = values.size < 2;
  }
  byId("problem").append(...Object.entries(PROBLEMS).map(
    ([kind, words]) => new Option(`Kernels ${words}`, kind)));
  for (const key of FILTERS) {
    byId(key).oninput = byId(key).onchange = () => {
      if ((view.get(key) ?? "") !== byId(key).value) {
        change(key, byId(key).value);
        drawKernels();
      }
    };
  }
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("clear").onclick = () => {
    [...FILTERS, "slice"].forEach((key) => change(key, ""));
    readView();
  };
  byId("more").onclick = () => {
    const shown = byId("kernels").querySelectorAll(".kernel").length;
    rowLimit = shown + ROWS_AT_ONCE;
    drawKernels();
    byId("kernels").querySelectorAll(".kernel button")[shown].focus();
  };
}

function setUpNavigation() {
  for (const button of document.querySelectorAll("nav button")) {
    button.onclick = () => {
      Object.assign(byId(button.value), { tabIndex: -1 }).focus();
      byId(button.value).scrollIntoView();
    };
  }
  window.onhashchange = readView;
}

drawSummary();
drawAttention();
drawOccupancy();
drawTimeline();
drawReplans();
drawSupplied();
drawMembers();
setUpTable();
setUpNavigation();
readView();
