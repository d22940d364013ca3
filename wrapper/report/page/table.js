// The table of kernels. A row shows the figures of one target: the worst for the order.

const ROWS_AT_ONCE = 500;
const NAME_WIDTH = 520;

function occupancyCell({ occupancy, limit }) {
  const { waves, maxWaves, limitedBy } = occupancy;
  return [track([block(0, waves, maxWaves, limitColour(limit), "")]),
    `${waves}/${maxWaves} ${limitedBy.join(", ").replace(" size", "")}`];
}

// A long name is cut, and the line after it is not.
const sourceCell = ({ file, line }) => [
  element("span", { className: "file" }, file.split("/").pop()),
  element("span", { className: "line" }, line ? `:${line}` : "")];
const targetCell = (kernel, { length }) => kernel.target + (length > 1 ? `, 1 of ${length}` : "");
const spillsOf = (k) => k.vgprs === null ? null : k.vgprSpills + k.sgprSpills + (k.calleeSpills ?? 0);
const usesScratch = (kernel) => kernel.scratchBytes > 0 || kernel.dynamicStack;
const hasRegressed = (kernel) => kernel.problems.includes("regressed");
const changeOf = (k) => hasRegressed(k) ? "worse" : k.status === "unchanged" ? "" : k.status;
const longestTarget = Math.max(0, ...report.targets.map(({ target }) => target.length));

// `value` sorts, and is shown unless there is a `cell`. The highest is the worst, unless `lowIsBad`.
const columns = [
  { title: "Kernel", value: (k) => k.shortName,
    cell: (k) => element("button", { type: "button" }, k.shortName), hint: (k) => k.readableName },
  { title: report.build ? "File" : "Source", width: 190, className: "source", value: (k) => k.source,
    cell: sourceCell, hint: (k) => k.source },
  { title: "Target", width: 72 + 7 * longestTarget, cell: targetCell,
    value: (k) => report.targets.length > 1 ? k.target : null },
  { title: "Occupancy", width: 190, cell: occupancyCell, lowIsBad: true,
    value: (k) => k.occupancy && k.occupancy.waves / k.occupancy.maxWaves,
    hint: (k) => k.occupancy.limitedBy.join(", ") },
  { title: "Change", width: 76, value: changeOf, cell: (k) => warning(hasRegressed(k), changeOf(k)) },
  { title: "Mode", width: 86, value: (k) => k.mode, cell: (k) => warning(k.mode === "generic", k.mode) },
  { title: "VGPRs", width: 68, className: "number", value: (k) => k.vgprs },
  { title: "AGPRs", width: 76, className: "number", value: (k) => k.agprs || null,
    cell: (k) => includesAgprs(k) ? `incl. ${k.agprs}` : k.agprs,
    hint: (k) => includesAgprs(k) ? "The VGPRs include these" : "" },
  { title: "SGPRs", width: 68, className: "number", value: (k) => k.sgprs },
  { title: "Spills", width: 62, className: "number", value: spillsOf,
    cell: (k) => warning(spillsOf(k), spillsOf(k)), hint: describeSpills },
  { title: "Scratch", width: 78, className: "number", value: (k) => k.scratchBytes,
    cell: (k) => warning(usesScratch(k), k.scratchBytes + (k.dynamicStack ? "+" : "")) },
  { title: "LDS", width: 60, className: "number", value: (k) => k.ldsBytes },
  { title: "Time", width: 80, className: "number", value: (k) => k.slice?.microseconds,
    cell: (k) => formatTime(k.slice.microseconds) },
  { title: "Cache", width: 64, value: (k) => k.slice?.cache },
].filter((column) => !column.width || kernels.some((k) => (column.value(k) ?? null) !== null));

const collator = new Intl.Collator("en", { numeric: true });

// Kernels without a value come last in both directions.
function compareKeys(x, y, direction) {
  if (x === null || y === null) {
    return (x === null) - (y === null);
  }
  return direction * (typeof x === "number" ? x - y : collator.compare(x, y));
}

function worstOf(builds, { value, lowIsBad }) {
  const compare = (a, b) =>
    compareKeys(value(a) ?? null, value(b) ?? null, lowIsBad ? 1 : -1) || b.urgency - a.urgency;
  return builds.reduce((worst, kernel) => compare(kernel, worst) < 0 ? kernel : worst);
}

function showDetails(row, node) {
  byId("kernels").querySelector(".details")?.remove();
  byId("kernels").querySelector("[aria-expanded=true]")?.setAttribute("aria-expanded", false);
  if (view.get("open") === row.name) {
    node.after(detailsOf(row));
    node.querySelector("button").setAttribute("aria-expanded", true);
  }
}

function drawRow({ row, builds, kernel }) {
  const node = element("tr", { className: "kernel" }, columns.map((column) => {
    const { value, cell = value, hint, className = "" } = column;
    const isKnown = (value(kernel) ?? null) !== null;
    return element("td", { className, title: isKnown && hint?.(kernel) || "" }, isKnown ? cell(kernel, builds) : "");
  }));
  node.querySelector("button").setAttribute("aria-expanded", false);
  node.onclick = () => {
    change("open", view.get("open") === row.name ? "" : row.name);
    showDetails(row, node);
    byId("kernels").querySelector(".details")?.scrollIntoView({ block: "nearest" });
    node.scrollIntoView({ block: "nearest" });
  };
  return node;
}

function searchedText(kernel) {
  const { shortName, readableName, name, source, object, notableCallees = [], lds = [] } = kernel;
  const variables = lds.flatMap((variable) => variable.name ? [variable.shortName, variable.readableName] : []);
  return [shortName, readableName, name, source, object, ...notableCallees, ...variables].join(" ").toLowerCase();
}

function currentFilter() {
  const [search, target, mode, problem] = FILTERS.map((key) => view.get(key) ?? "");
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = chosenSlice();
  const wanted = chosen && (chosen.members.length ? new Set([chosen]) : slicesThatReach(chosen));
  return (k) => (!target || k.target === target) && (!mode || k.mode === mode) &&
    (!problem || k.problems.includes(problem)) && (!wanted || wanted.has(k.slice)) &&
    words.every((word) => (k.text ??= searchedText(k)).includes(word));
}

// A "-" before a column's title sorts it downwards.
function currentOrder() {
  const sort = view.get("sort") ?? "";
  const column = columns.find(({ title }) => title === sort.replace(/^-/, ""));
  return { column: column ?? { value: (k) => k.urgency }, direction: column && sort[0] !== "-" ? 1 : -1 };
}

function findMatches({ column, direction }) {
  const accepts = currentFilter();
  const matches = [];
  for (const row of rows) {
    const builds = row.builds.filter(accepts);
    if (builds.length) {
      const kernel = worstOf(builds, column);
      matches.push({ row, builds, kernel, key: column.value(kernel) ?? null });
    }
  }
  return matches.sort((a, b) => compareKeys(a.key, b.key, direction));
}

function drawChosenSlice(hasMatches) {
  const chosen = chosenSlice();
  byId("slice").hidden = !chosen;
  byId("slice").replaceChildren(...chosen ? slicePanel(chosen) : []);
  if (chosen && !chosen.members.length) {
    byId("slice").append(element("p", {},
      `It has no kernels.${hasMatches ? " Those below call its functions." : ""}`));
  }
  for (const node of byId("timeline").querySelectorAll(".slice")) {
    node.classList.toggle("chosen", Boolean(chosen) && node.hash === fragmentOf({ slice: chosen.id }));
  }
}

function drawKernels() {
  const order = currentOrder();
  const matches = findMatches(order);
  const isOpen = ({ row }) => row.name === view.get("open");
  const shown = matches.filter((match, index) => index < rowLimit || isOpen(match));
  const nodes = shown.map(drawRow);
  byId("kernels").tBodies[0].replaceWith(element("tbody", {}, nodes));
  const open = shown.findIndex(isOpen);
  if (open >= 0) {
    showDetails(shown[open].row, nodes[open]);
  }
  for (const [index, heading] of [...byId("kernels").tHead.rows[0].cells].entries()) {
    heading.ariaSort = columns[index] !== order.column ? null : order.direction > 0 ? "ascending" : "descending";
  }
  byId("count").textContent = `${matches.length.toLocaleString("en")} of ${countOf(rows.length, "kernel")}`;
  byId("kernels").hidden = !matches.length;
  byId("more").hidden = matches.length <= nodes.length;
  drawChosenSlice(matches.length > 0);
}

function sortBy(column) {
  const order = currentOrder();
  // Of numbers, the greatest are the ones worth a look.
  const downwards = order.column === column ? order.direction > 0 : column.className === "number";
  change("sort", (downwards ? "-" : "") + column.title);
  drawKernels();
}

// Where one line would leave a name no room, the figures go on a second.
function layOutColumns() {
  const table = byId("kernels");
  const sized = columns.filter(({ width }) => width);
  const figures = sized.filter(({ className }) => className !== "source");
  const narrow = matchMedia(`(max-width: ${sized.reduce((sum, { width }) => sum + width, NAME_WIDTH)}px)`);
  narrow.onchange = () => {
    const isStacked = table.classList.toggle("stacked", narrow.matches && figures.length > 3);
    table.style.setProperty("--columns", isStacked
      ? figures.map(({ width }) => `minmax(0, ${width}fr)`).join(" ")
      : ["minmax(0, 5fr)", ...sized.map((column) =>
        figures.includes(column) ? `${column.width}px` : `minmax(${column.width}px, 2fr)`)].join(" "));
  };
  narrow.onchange();
}

function setUpTable() {
  layOutColumns();
  for (const column of columns) {
    byId("kernels").tHead.rows[0].append(element("th",
      { className: column.className ?? "", scope: "col", onclick: () => sortBy(column) },
      element("button", { type: "button" }, column.title)));
  }
  byId("targets-note").hidden = report.targets.length < 2;
  byId("more").onclick = () => {
    rowLimit += ROWS_AT_ONCE;
    drawKernels();
    byId("kernels").querySelectorAll(".kernel button")[rowLimit - ROWS_AT_ONCE].focus();
  };
}
