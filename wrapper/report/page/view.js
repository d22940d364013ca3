// The view is the URL's fragment: search, target, mode, problem, slice, sort, the open kernel, and
// as "view" the section to scroll to.

const FILTERS = ["search", "target", "mode", "problem"];
let view, rowLimit;

const chosenSlice = () => slicesById.get(view.get("slice"));

function change(key, value) {
  if (value) {
    view.set(key, value);
  } else {
    view.delete(key);
  }
  view.delete("view");
  history.replaceState(null, "", `#${view}`);
}

function drawView() {
  rowLimit = ROWS_AT_ONCE;
  for (const key of FILTERS) {
    byId(key).value = view.get(key) ?? "";
  }
  drawKernels();
}

function scrollToView() {
  const open = byId("kernels").querySelector("[aria-expanded=true]");
  const isFiltered = [...FILTERS, "slice"].some((key) => view.has(key));
  const section = byId(`${view.get("view") ?? (!open && isFiltered && "kernels")}-section`);
  if (section) {
    section.tabIndex = -1;
  }
  (section ?? open)?.focus({ preventScroll: true });
  (section ?? open?.closest("tr"))?.scrollIntoView();
}

function readView() {
  view = new URLSearchParams(location.hash.slice(1));
  drawView();
  scrollToView();
}

// A link to a section keeps the whole view, and any other its order.
function followLink(event) {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) {
    return;
  }
  event.preventDefault();
  const next = new URLSearchParams(link.hash.slice(1));
  const kept = [...view].filter(([key]) => next.has("view") ? key !== "view" : key === "sort");
  history.pushState(null, "", fragmentOf([...kept, ...next]));
  readView();
}

function setUpFilters() {
  for (const key of ["target", "mode"]) {
    const values = new Set(kernels.flatMap((kernel) => kernel[key] ?? []));
    byId(key).append(...[...values].map((value) => new Option(value, value)));
    byId(key).hidden = values.size < 2;
  }
  byId("problem").append(...Object.entries(PROBLEMS)
    .filter(([kind]) => report.baseline || !["regressed", "changed"].includes(kind)).map(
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
    drawView();
  };
}

drawSummary();
drawAttention();
drawOccupancy();
drawTimeline();
drawReplans();
drawSupplied();
drawMembers();
setUpTable();
setUpFilters();
history.scrollRestoration = "manual";
document.onclick = followLink;
window.onhashchange = readView;
readView();
