"use strict";
// Everything from the report enters the page as a text node or a property, never as markup.

const report = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

const ROWS_AT_ONCE = 2500;
const LIMITS = ["nothing", "VGPRs", "SGPRs", "LDS", "workgroup size"];
const CACHE_RESULTS = { hit: "from the cache", miss: "compiled", off: "compiled, cache off" };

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

const slices = report.targets.flatMap((target) => target.slices);
const linkTime = Math.max(0, ...report.phases.map((p) => p.startMicroseconds + p.microseconds));

function drawSummary() {
  document.title = byId("title").textContent = `Link of ${report.output}`;
  const hits = slices.filter((slice) => slice.cache === "hit").length;
  byId("summary").textContent = [
    countOf(kernels.length, "kernel"),
    report.targets.map((target) => target.target).join(", ") || "no device image",
    `${countOf(slices.length, "slice")}, ${hits.toLocaleString("en")} from the cache`,
    formatTime(linkTime),
    report.producer,
  ].join(" \u00b7 ");
  byId("error").hidden = !report.error;
  byId("error").textContent = `The link failed:\n${report.error}`;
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
  const contents = members.length === 1 ? members[0].readableName
    : members.length ? countOf(members.length, "kernel") : "shared functions and variables";
  const node = block(slice.startMicroseconds, slice.microseconds, linkTime, cacheColour(slice.cache),
    `${target} slice ${index}: ${contents}; ${formatTime(slice.microseconds)}`);
  node.classList.add("slice");
  node.onclick = () => {
    clearFilters(slice);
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
    ...threads.map(([thread, items]) => lane(`thread ${thread}`, track(items.map((i) => i.node)))),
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
  return `${location}in ${note.function}: ${note.text} [${note.id}]`;
}

function factList(kernel) {
  const { slice } = kernel;
  const others = slice && slice.kernels.length - 1;
  const facts = [
    ["Name", kernel.readableName],
    ["Symbol", kernel.name],
    ["Source", kernel.source && `${kernel.source}, in ${kernel.object}`],
    ["Mode", kernel.customStateMachine ? "generic, with a custom state machine" : kernel.mode],
    ...kernel.spmdBlockers.map((note) => ["Blocks SPMD", describeNote(note)]),
    ...kernel.globalizedVariables.map(
      (note) => ["Globalized", `to ${note.placement}, ${describeNote(note)}`]),
    ["Spills", kernel.vgprs !== null && `${kernel.vgprSpills} VGPRs, ${kernel.sgprSpills} SGPRs`],
    ["Stack", kernel.dynamicStack && "of unknown depth, beyond the scratch that is shown"],
    ["Code", kernel.codeBytes && countOf(kernel.codeBytes, "byte")],
    ["Slice", slice && `${kernel.sliceIndex}, ` +
      (others ? `with ${countOf(others, "other kernel")}: ${slice.reason}` : "alone")],
    ["Compile", slice && `${formatTime(slice.microseconds)}, cache ${slice.cache}`],
  ];
  return element("dl", {}, facts.filter(([, text]) => text).flatMap(
    ([label, text]) => [element("dt", {}, label), element("dd", {}, text)]));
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

function toggleDetails(kernel) {
  const button = kernel.row.querySelector("button");
  if (kernel.details) {
    kernel.details.remove();
    kernel.details = null;
  } else {
    const drawings = element("div", {}, kernel.occupancy && occupancyPanel(kernel),
      kernel.lds.length ? ldsPanel(kernel) : null);
    kernel.details = element("tr", { className: "details" },
      element("td", { colSpan: columns.length },
        element("div", { className: "panels" }, factList(kernel), drawings)));
    kernel.row.after(kernel.details);
  }
  button.setAttribute("aria-expanded", Boolean(kernel.details));
}

// The table of kernels

function nameCell(kernel) {
  const button = element("button", { type: "button" }, kernel.readableName);
  button.setAttribute("aria-expanded", false);
  return button;
}

function occupancyCell({ occupancy, limits }) {
  const { waves, maxWaves, limitedBy } = occupancy;
  return [track([block(0, waves, maxWaves, limitColour(limits[0]), "")]),
    `${waves}/${maxWaves} ${limitedBy.join(", ")}`];
}

const spillsOf = (kernel) => kernel.vgprs === null ? null : kernel.vgprSpills + kernel.sgprSpills;
const usesScratch = (kernel) => kernel.scratchBytes > 0 || kernel.dynamicStack;
const warning = (isBad, text) => isBad ? element("span", { className: "bad" }, text) : text;

// `value` sorts, and is shown unless there is a `cell`. A column without a width shares the rest.
const columns = [
  { title: "Kernel", value: (k) => k.readableName, cell: nameCell },
  { title: "Source", width: 150, value: (k) => k.source, cell: (k) => k.source.split("/").pop() },
  { title: "Target", width: 80, value: (k) => k.target },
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
  { title: "Occupancy", width: 150, cell: occupancyCell,
    value: (k) => k.occupancy && k.occupancy.waves / k.occupancy.maxWaves },
  { title: "Slice", width: 60, number: true, value: (k) => k.sliceIndex },
  { title: "Time", width: 80, number: true, value: (k) => k.slice?.microseconds,
    cell: (k) => formatTime(k.slice.microseconds) },
  { title: "Cache", width: 65, value: (k) => k.slice?.cache },
].filter((column) => !column.width || kernels.some((k) => (column.value(k) ?? null) !== null));

const view = { column: null, direction: 1, slice: null, rows: ROWS_AT_ONCE };

function rowOf(kernel) {
  kernel.row ??= element("tr", { className: "kernel", onclick: () => toggleDetails(kernel) },
    columns.map(({ value, cell = value, number }) => {
      const plain = value(kernel) ?? null;
      const title = typeof plain === "string" ? plain : "";
      return element("td", { className: number ? "number" : "", title },
        plain === null ? null : cell(kernel));
    }));
  return kernel.row;
}

function currentFilter() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const [target, mode, limit] = ["target", "mode", "limit"].map((id) => byId(id).value);
  const wantsScratch = byId("scratch").checked;
  return (k) => {
    k.text ??= [k.readableName, k.name, k.source, k.object].join(" ").toLowerCase();
    return words.every((word) => k.text.includes(word)) && (!target || k.target === target) &&
      (!mode || k.mode === mode) && (!limit || k.limits?.includes(limit)) &&
      (!wantsScratch || usesScratch(k) || spillsOf(k)) && (!view.slice || k.slice === view.slice);
  };
}

const collator = new Intl.Collator("en", { numeric: true });

// Kernels without a value come last in both directions.
function compareKernels(a, b) {
  const [x, y] = [a, b].map((kernel) => view.column.value(kernel) ?? null);
  if (x === null || y === null) {
    return (x === null) - (y === null);
  }
  return view.direction * (typeof x === "number" ? x - y : collator.compare(x, y));
}

function drawKernels() {
  const matches = kernels.filter(currentFilter());
  if (view.column) {
    matches.sort(compareKernels);
  }
  const rows = matches.slice(0, view.rows).flatMap((kernel) => [rowOf(kernel), kernel.details ?? []]);
  byId("kernels").tBodies[0].replaceWith(element("tbody", {}, rows));
  byId("count").textContent = `${matches.length.toLocaleString("en")} of ` +
    countOf(kernels.length, "kernel") + (view.slice ? ", in the chosen slice" : "");
  byId("more").hidden = matches.length <= view.rows;
}

function clearFilters(slice) {
  byId("filters").reset();
  view.slice = slice;
  drawKernels();
}

function sortBy(column, heading) {
  // Of numbers, the greatest are the ones worth a look.
  view.direction = view.column === column ? -view.direction : column.number ? -1 : 1;
  view.column = column;
  for (const other of heading.parentNode.children) {
    other.removeAttribute("aria-sort");
  }
  heading.setAttribute("aria-sort", view.direction > 0 ? "ascending" : "descending");
  drawKernels();
}

function setUpTable() {
  const widths = columns.map(({ width }) => width ? `${width}px` : "minmax(0, 1fr)");
  byId("kernels").style.setProperty("--columns", widths.join(" "));
  for (const column of columns) {
    const heading = element("th", { className: column.number ? "number" : "", scope: "col" },
      element("button", { type: "button" }, column.title));
    heading.onclick = () => sortBy(column, heading);
    byId("kernels").tHead.rows[0].append(heading);
  }
  for (const [id, field] of [["target", "target"], ["mode", "mode"], ["limit", "limits"]]) {
    const values = new Set(kernels.flatMap((kernel) => kernel[field] ?? []));
    const label = (value) => id === "limit" ? `Limited by ${value}` : value;
    byId(id).append(...[...values].map((value) => new Option(label(value), value)));
    byId(id).hidden = values.size < 2;
    byId(id).onchange = drawKernels;
  }
  byId("search").oninput = byId("scratch").onchange = drawKernels;
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("clear").onclick = () => clearFilters(null);
  byId("more").onclick = () => {
    view.rows += ROWS_AT_ONCE;
    drawKernels();
  };
}

drawSummary();
drawOccupancy();
drawTimeline();
drawReplans();
drawMembers();
setUpTable();
drawKernels();
