// All that is known of one kernel, or of one slice.

function describeNote(note) {
  const location = note.location ? `${note.location}, ` : "";
  return `${location}in ${note.function}: ${note.text}${note.id ? ` [${note.id}]` : ""}`;
}

const includesAgprs = (kernel) => kernel.vgprsIncludeAgprs && kernel.agprs > 0;

function describeRegisters(kernel) {
  const [vgprs, agprs, sgprs] = ["VGPR", "AGPR", "SGPR"].map(
    (kind) => countOf(kernel[`${kind.toLowerCase()}s`], kind));
  return includesAgprs(kernel) ? `${vgprs}, including ${agprs}; ${sgprs}` : `${vgprs}, ${agprs}, ${sgprs}`;
}

function describeSpills({ vgprSpills, sgprSpills, calleeSpills }) {
  const own = `${countOf(vgprSpills, "VGPR")}, ${countOf(sgprSpills, "SGPR")}`;
  if (calleeSpills) {
    return `${own}, and ${countOf(calleeSpills, "VGPR")} in its callees`;
  }
  return calleeSpills === 0 ? own : `${own}, not counting its callees'`;
}

function calledSlicesFact(slice) {
  const called = slice ? slicesCalledBy(slice).sort(slowestFirst) : [];
  return ["Calls", called.length && foldedList(called.map(sliceItem), 3)];
}

function buildFacts(kernel) {
  const { slice, changes = [], spmdBlockers = [], globalizedVariables = [] } = kernel;
  const others = slice && slice.kernels.length - 1;
  const known = kernel.vgprs !== null;
  return factList([
    ["File", report.build && kernel.object],
    ["Baseline", changes.length ? changes.map((change) => element("div", {},
      warning(change.worse, `${change.what}: ${change.old} \u2192 ${change.new}`))) : kernel.status],
    ["Mode", kernel.customStateMachine ? "generic, with a custom state machine" : kernel.mode],
    ["Registers", known && describeRegisters(kernel)],
    ["Spills", known && describeSpills(kernel)],
    ["Scratch", known && countOf(kernel.scratchBytes, "byte") +
      (kernel.dynamicStack ? ", and a stack of unknown depth" : "")],
    ["Code", kernel.codeBytes ? countOf(kernel.codeBytes, "byte") : "only bitcode"],
    ["Slice", slice && [linkTo({ slice: slice.id }, `slice ${slice.index}`),
      others ? `, with ${countOf(others, "other kernel")}: ${slice.reason}` : ", alone"]],
    ["Compile", slice && describeCompile(slice)],
    calledSlicesFact(slice),
    ["Lean", kernel.lean ? "yes" : kernel.leanObstacle && `no, because of ${kernel.leanObstacle}`],
    ...spmdBlockers.map((note) => ["Blocks SPMD", describeNote(note)]),
    ...globalizedVariables.map((note) => ["Globalized", `to ${note.placement}, ${describeNote(note)}`]),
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
  const text = (v) => `${countOf(v.bytes, "byte")} at ${v.offset}: ${v.shortName}`;
  return element("div", { className: "lds" },
    element("h3", {}, `LDS: ${countOf(ldsBytes ?? 0, "byte")}`),
    track(lds.map((v, index) => block(v.offset, v.bytes, ldsBytes, colour(index), v.readableName))),
    element("ul", { className: "legend" }, lds.map((v, i) => legendItem(colour(i), text(v)))));
}

function buildPanel(kernel) {
  return element("div", { className: "build" },
    element("h3", {}, kernel.target),
    element("ul", { className: "advice" }, kernel.advice.map(({ text }) => item(text))),
    buildFacts(kernel),
    kernel.occupancy && occupancyPanel(kernel),
    kernel.lds?.length ? ldsPanel(kernel) : null);
}

function detailsOf({ builds }) {
  const [first] = builds;
  // The whole name comes last, as a template's may fill the screen.
  return element("tr", { className: "details" }, element("td", { colSpan: columns.length },
    element("div", { className: "panels" }, builds.map(buildPanel)),
    factList([
      ["Source", !report.build && first.source && `${first.source}, in ${first.object}`],
      ["Name", first.readableName],
      ["Symbol", first.name],
    ])));
}

function slicePanel(slice) {
  const functions = slice.sharedFunctions;
  return [element("h3", {}, `Slice ${slice.index} for ${slice.target}`), factList([
    ["Holds", slice.name],
    ["Functions", functions.length > 1 && foldedList(functions.map((name) => item(name)), 3)],
    ["Together", slice.reason && `because ${slice.reason}`],
    ["Compile", [describeCompile(slice), ". ", linkTo({ view: "timeline" }, "Show it on the timeline")]],
    calledSlicesFact(slice),
  ])];
}
