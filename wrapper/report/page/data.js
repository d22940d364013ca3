"use strict";
// The report as the other scripts use it. It is on one link or, with a `build`, on finished files.

const report = { phases: [], advice: [], members: [],
  ...JSON.parse(document.getElementById("data").textContent) };
report.targets = report.targets.map(
  (target) => ({ slices: [], replans: [], supplied: [], members: [], ...target }));

const LIMITS = ["nothing", "VGPRs", "SGPRs", "LDS", "workgroup size"];

// From the most pressing down. All but the first and the last are kinds of advice.
const PROBLEMS = {
  regressed: "with less occupancy or more scratch than in the baseline",
  generic: "in generic mode",
  dynamicStack: "with a stack of unknown depth",
  spills: "with spilled registers",
  scratch: "with scratch memory",
  lds: "limited by LDS",
  vgprs: "limited by VGPRs",
  sgprs: "limited by SGPRs",
  workgroup: "limited by the workgroup size",
  changed: "changed or added since the baseline",
};

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  }
  return groups;
}

function problemsOf({ advice, status, changes = [] }) {
  const problems = advice.map(({ kind }) => kind);
  if (changes.some(({ what, worse }) => worse && (what === "occupancy" || what === "scratch"))) {
    problems.push("regressed");
  }
  return status && status !== "unchanged" ? [...problems, "changed"] : problems;
}

// Each of these problems outweighs all later ones, and fewer waves break a tie.
const URGENT = Object.keys(PROBLEMS).slice(0, 5);
function urgencyOf({ problems, occupancy }) {
  const weight = URGENT.reduce((sum, kind) => 2 * sum + problems.includes(kind), 0);
  return weight + (occupancy ? 1 - occupancy.waves / occupancy.maxWaves : 0);
}

for (const { target, slices, kernels } of report.targets) {
  slices.forEach((slice, index) => Object.assign(slice, { target, index, id: `${target}/${index}`,
    callees: slice.calledSlices.map((called) => slices[called]), members: [] }));
  for (const kernel of kernels) {
    kernel.target = target;
    kernel.slice = slices[kernel.slice];
    kernel.slice?.members.push(kernel);
    kernel.file = report.build ? kernel.object : kernel.sourceFile;
    kernel.source = kernel.file && kernel.file + (kernel.line ? `:${kernel.line}` : "");
    kernel.limit = kernel.occupancy && (kernel.occupancy.limitedBy[0] ?? "nothing");
    kernel.problems = problemsOf(kernel);
    kernel.urgency = urgencyOf(kernel);
  }
}

// One for each kernel of each target.
const kernels = report.targets.flatMap((target) => target.kernels);
// One for each kernel, with its build for each target.
const rows = [...groupBy(kernels, (kernel) => kernel.name)].map(([name, builds]) => ({ name, builds }));

const slices = report.targets.flatMap((target) => target.slices);
const slicesById = new Map(slices.map((slice) => [slice.id, slice]));
const sliceOfAdvice = (advice) => slicesById.get(`${advice?.target}/${advice?.slice}`);
const slowestSlice = sliceOfAdvice(report.advice.find(({ kind }) => kind === "time"));
const slowestFirst = (a, b) => b.microseconds - a.microseconds;
const linkTime = Math.max(0, ...report.phases.map((p) => p.startMicroseconds + p.microseconds));

function slicesCalledBy(slice) {
  const called = new Set(slice.callees);
  called.forEach(({ callees }) => callees.forEach((callee) => called.add(callee)));
  return [...called];
}

// Itself too. A slice comes after those that it calls.
function slicesThatReach(slice) {
  const callers = new Set([slice]);
  for (const other of slices) {
    if (other.callees.some((callee) => callers.has(callee))) {
      callers.add(other);
    }
  }
  return callers;
}
