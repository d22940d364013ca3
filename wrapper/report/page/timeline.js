// The steps of the link, and the slices on each worker.

const CACHE_RESULTS = { hit: "from the cache", miss: "compiled", off: "compiled, cache off" };
const SLOWEST_LISTED = 10;

function sliceBlock(slice) {
  const node = block(slice.startMicroseconds, slice.microseconds, linkTime, cacheColour(slice.cache),
    `${slice.target} slice ${slice.index}: ${nameSlice(slice)}; ${timeOfSlice(slice)}`, "a");
  node.classList.add("slice");
  node.classList.toggle("slowest", slice === slowestSlice);
  return Object.assign(node, { href: fragmentOf({ slice: slice.id }), tabIndex: -1 });
}

// The slices are one stop for the Tab key, and the arrows move between them.
function steerByArrows() {
  const nodes = [...byId("timeline").querySelectorAll(".slice")];
  const first = byId("timeline").querySelector(".slowest") ?? nodes[0];
  first?.setAttribute("tabindex", 0);
  byId("timeline").onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = step && nodes[nodes.indexOf(event.target) + step];
    if (next) {
      event.target.tabIndex = -1;
      Object.assign(next, { tabIndex: 0 }).focus();
    }
  };
  byId("timeline").addEventListener("focusin", ({ target }) => { byId("focused-slice").textContent = target.title; });
}

function drawTimeline() {
  const phaseColour = (index) => colour(2 + index % 7);
  const phaseText = (phase) => `${phase.name}: ${formatTime(phase.microseconds)}`;
  const steps = report.phases.map((phase, index) => block(
    phase.startMicroseconds, phase.microseconds, linkTime, phaseColour(index), phaseText(phase)));
  const inOrder = [...slices].sort((a, b) => a.thread - b.thread || a.startMicroseconds - b.startMicroseconds);
  const ticks = [0, 1, 2, 3, 4].map((n) => element("span", {}, formatTime(linkTime * n / 4)));
  byId("timeline").append(
    lane("steps", track(steps)),
    ...[...groupBy(inOrder, ({ thread }) => thread)].map(
      ([thread, ofThread]) => lane(`worker ${thread}`, track(ofThread.map(sliceBlock)))),
    lane("", element("div", { className: "axis" }, ticks)));
  byId("timeline-legend").append(
    slowestSlice ? legendItem("var(--bad)", "the slowest slice") : "",
    ...[...new Set(slices.map((slice) => slice.cache))].map(
      (result) => legendItem(cacheColour(result), `slice ${CACHE_RESULTS[result]}`)),
    ...report.phases.map((phase, index) => legendItem(phaseColour(index), phaseText(phase))));
  steerByArrows();

  const compiled = slices.filter((slice) => slice.cache !== "hit").sort(slowestFirst);
  byId("slowest").append(...compiled.slice(0, SLOWEST_LISTED).map(sliceItem));
  byId("slowest-heading").hidden = !compiled.length;
}
