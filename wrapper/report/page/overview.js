// The parts of the page that do not change with the view.

const MOST_LISTED = 5;

function drawSummary() {
  document.title = byId("title").textContent =
    report.build ? `Kernels of ${report.build}` : `Link of ${report.output}`;
  const hits = slices.filter((slice) => slice.cache === "hit").length;
  byId("summary").textContent = [
    countOf(rows.length, "kernel"),
    report.targets.map((target) => target.target).join(", ") || "no device image",
    !report.build && `${countOf(slices.length, "slice")}, ${hits.toLocaleString("en")} from the cache`,
    !report.build && formatTime(linkTime),
    report.baseline && `compared with ${report.baseline.name}`,
    report.producer,
  ].filter(Boolean).join(" \u00b7 ");
  byId("error").hidden = !report.error;
  byId("error").textContent = `The link failed:\n${report.error}`;
  document.querySelectorAll(".of-link").forEach((node) => { node.hidden = Boolean(report.build); });
}

function drawAttention() {
  const { lostTargets = [], removedKernels = [] } = report.baseline ?? {};
  const items = lostTargets.map((target) => item(warning(true, `Lost target: ${target}`)));
  for (const [kind, words] of Object.entries(PROBLEMS)) {
    const count = rows.filter((row) => row.builds.some((k) => k.problems.includes(kind))).length;
    if (count) {
      items.push(item(linkTo({ problem: kind }, `${countOf(count, "kernel")} ${words}`)));
    }
  }
  const removed = [...groupBy(removedKernels, ({ shortName }) => shortName)];
  if (removed.length) {
    items.push(item(linkTo({ view: "removed" }, `${countOf(removed.length, "kernel")} removed since the baseline`)));
  }
  if (report.targets.some(({ replans }) => replans.length)) {
    items.push(item(linkTo({ view: "replan" }, "An image was planned again")));
  }
  byId("attention").append(...(items.length ? items : [item("No kernel does.")]));
  byId("removed-section").hidden = !removed.length;
  byId("removed").append(...foldedList(removed.map(
    ([name, builds]) => item(`${name}, for ${builds.map(({ target }) => target).join(", ")}`)), 20));

  byId("link-advice").append(...foldedList(report.advice.map((advice) => {
    const slice = sliceOfAdvice(advice);
    const words = advice.kind === "time" ? "Show the slowest slice" : "Show the slice";
    return item(advice.text, slice ? [" ", linkTo({ slice: slice.id }, words)] : "");
  }), MOST_LISTED));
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
      const blocks = [...groupBy(group, (kernel) => kernel.limit)].map(([limit, { length }]) => {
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
