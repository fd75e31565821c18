// The chosen region, or its chosen place in the tree: its threads, their CPUs, its constructs and its events.

/** @type {(region: Region, thread: number) => string} */
const threadName = (region, thread) => `${region.onDevice ? "GPU" : "thread"} ${thread}`;

/** @type {(figures: Figures, part: Part) => HTMLElement} */
function processList({ parts, slowest }, chosen) {
  const options = [...parts].sort((a, b) => Number(b.open ?? false) - Number(a.open ?? false)).map(({ process, open }) =>
    option(process, data.processes[process].name + (open ? " (open)" : process === slowest ? " (slowest)" : "")));
  return dropDown("Process", options, chosen.process, (process) => choose({ process }));
}

/** @type {(region: Region, figures: Figures, part: Part) => Child} */
function threadTable(region, figures, part) {
  const MOST_THREADS = 4096;
  const longest = largest(part.rows.map((row) => row.slice(2).reduce((sum, time) => sum + time)));
  const [work, ...waits] = data.categories.map((category, i) => ({ ...category, at: i + 2 }));
  // The waits are drawn in reverse, so that a bar ends with the barrier wait, as a thread's part of a region does.
  const shown = [work, ...waits.reverse().filter(({ at }) => region.splitsWaits && part.rows.some((row) => row[at] > 0))];
  /** @type {Column<ThreadRow>[]} */
  const columns = [[region.onDevice ? "GPU" : "Thread", (row) => `${row[0]}`],
    ["", (row) => stack(shown.map(({ key, at }) => [key, row[at]]), longest)],
    ...shown.map(({ legend, at }) => secondsColumn(region.splitsWaits ? legend : "Time", (/** @type {ThreadRow} */ row) => row[at]))];
  const title = element("h3", {}, region.splitsWaits ? "WORK AND WAIT" : "TIME", figures.processes > 1 ? processList(figures, part) : null);
  if (part.rows.length === 0) return [title, hint(part.open ? "No thread had finished a call." : "Its threads were not measured.")];
  return [
    title,
    element("div.bars", {}, smallTable(columns, part.rows, MOST_THREADS)),
    region.splitsWaits ? element("div.legend.hint", {}, shown.map(({ key, legend }) => legendEntry(key, legend))) : null,
    part.open ? element("p.hint.warning", {}, "A call was open. These times leave it out.") : null,
  ];
}

/** @type {(region: Region, figures: Figures, chosenPart: Part) => Child} */
function placement(region, figures, chosenPart) {
  const host = data.hosts.find(({ name }) => name === data.processes[chosenPart.process].host);
  if (!host || region.onDevice || chosenPart.rows.length === 0) return null;
  const parts = figures.parts.filter((part) => data.processes[part.process].host === host.name);
  const threads = groupBy(parts.flatMap((part) => part.rows.map(([thread, cpu]) => ({ part, thread, cpu }))), (one) => one.cpu);
  /** @param {Cpu} cpu */
  const cpuBox = ([id]) => {
    const here = threads.get(id) ?? [];
    const title = here.map(({ part, thread }) => `${data.processes[part.process].name}, thread ${thread}`).join("\n");
    const text = here.length > 3 ? `${here.length} threads` : here.map(({ thread }) => `t${thread}`).join(" ") || "\u00a0";
    const look = ["", ".used", ".used.shared"][Math.min(here.length, 2)];
    return element(`div.cpu${look}`, { title }, element("small", {}, `${id}`), text);
  };
  return [element("h3", {}, "WHERE THREADS LAST RAN"), [...groupBy(host.cpus, (cpu) => cpu[2])].flatMap(([socket, cpus]) => [
    element("span.hint", {}, `${host.name}, socket ${socket}: CPUs by core`),
    element("div.socket", {}, [...groupBy(cpus, (cpu) => cpu[1]).values()].map((core) => element("div.core", {}, core.map(cpuBox)))),
  ])];
}

/** Map.groupBy is too new for the browsers of many clusters. @type {<Item>(items: Item[], key: (item: Item) => number) => Map<number, Item[]>} */
function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return groups;
}

/** The labels of a group, each with its place in the values: metrics first. @param {number} group */
const labelsOf = (group) => data.groups[group].labels.map((label, at) => ({ ...label, at })).sort((a, b) => Number(a.isEvent) - Number(b.isEvent));

/** @type {(totals: Totals, scope?: string) => HTMLElement[]} */
function valueTable({ group, share, values }, scope = "") {
  const rows = labelsOf(group).map(({ name, socketWide, reason, at }) => {
    const [value, coverage] = values[at];
    const remarks = [socketWide && "socket-wide", value !== null && coverage < 1 && `estimated from ${percent(coverage)}`, value === null && reason];
    return element("tr", {}, element("td", {}, name, element("span.kind", {}, remarks.filter(Boolean).join(", "))),
      element("td", {}, count(values[at])));
  });
  const calls = share < 1 ? `, ON ${percent(share)} OF CALLS` : "";
  return [element("h3", {}, `GROUP ${data.groups[group].name}${calls}${scope}`), element("table.values", {}, rows)];
}

/** @type {(region: Region, measurement: Measurement, part: Part) => Child} */
function threadEvents(region, { group, threads }, part) {
  const rows = threads.filter(([process]) => process === part.process);
  if (rows.length === 0 && part.rows.length > 0 && data.processes.length > 1) {
    return hint("This process's threads have no events on the page. --region and --rank give a page that has them.");
  }
  const labels = labelsOf(group).filter(({ socketWide, at }) => !socketWide && rows.some((row) => row[2][at][0] !== null));
  if (labels.length === 0 || (rows.length < 2 && threads.length < 2)) return null;
  /** @type {Column<typeof rows[0]>[]} */
  const columns = labels.map(({ name, at }) => [name, (row) => count(row[2][at])]);
  const title = (region.onDevice ? "GPU" : "Thread") + (data.processes.length > 1 ? ` of ${data.processes[part.process].name}` : "");
  return element("div.events", {}, smallTable([[title, (row) => `${row[1]}`], ...columns], rows));
}

/** @type {(region: Region, scope: string) => Child} */
function constructTable({ constructs }, scope) {
  if (constructs.length === 0) return null;
  /** @type {Column<Construct>[]} */
  const columns = [nameColumn("Construct"), ...callColumns, secondsColumn("Wait", (one) => one.wait), secondsColumn("Imbalance", (one) => one.imbalance)];
  return [element("h3", {}, `INSIDE${scope.toUpperCase()}`), smallTable(columns, constructs),
    hint("Loops and other stretches have the team's mean times. Tasks and waits are summed over threads.")];
}

/** @param {Figures} figures */
function figureRow({ calls, shortest, mean, longest, least, overhead, processes, open, parts }) {
  /** @type {(time: number | null, label: string) => Leaf} */
  const known = (time, label) => (time === null ? null : figure(duration(time), label));
  const stuck = parts.filter((part) => part.open).map((part) => data.processes[part.process].name);
  // A rank that is stuck in the region, or in front of it, has spent least time there without being fast.
  const across = open ? figure(stuck.slice(0, 3).join(", ") + (stuck.length > 3 ? ` and ${stuck.length - 3} more` : ""), "Open in")
    : data.complete ? known(least, "Fastest rank") : null;
  return element("div.figures", {}, figure(grouped(calls), "Calls"), known(shortest, "Shortest"), known(mean, "Mean"),
    known(longest, "Longest"), processes > 1 ? across : null,
    overhead === undefined ? null : figure(`~${duration(overhead)}`, "Our overhead"));
}

/** @param {TreeNode} node */
const parentName = ({ parent }) => (parent === null ? "at the top level" : `in ${data.tree[parent].name}`);

function drawDetail() {
  const region = chosenRegion();
  if (!region) return;
  const node = chosenNode();
  const figures = node?.own ?? region;
  const wanted = [choices.process === "" ? undefined : Number(choices.process), chosenRank()?.process, figures.first];
  const [part] = wanted.flatMap((process) => figures.parts.filter((one) => one.process === process));
  const nodes = data.tree.filter((one) => one.region === region.id);
  const everywhere = node?.own ? `, over all ${nodes.length} of its places` : "";
  const scope = nodes.length < 2 ? null
    : node ? `Only its calls ${parentName(node)}: ${seconds(node.wall)} of ${seconds(region.wall)} s.`
      : `The sum over its ${nodes.length} places. With Nesting on, each can be chosen.`;
  fill("detail",
    element("h2", {}, region.name, element("span.kind", {}, region.kind), figures.open ? element("span.kind.warning", {}, "open") : null),
    region.place ? element("p.place", {}, region.place) : null,
    region.wholeName ? element("details.place", {}, element("summary", { key: "whole name" }, "Whole name"), region.wholeName) : null,
    region.callers.length > 0 ? element("details.place", {}, element("summary", { key: "callers" }, "Called from"), region.callers.join(" < ")) : null,
    scope === null ? null : element("p.scope", {}, scope),
    figureRow(figures), threadTable(region, figures, part), heatMap(region, figures, part), placement(region, figures, part));
  fill("facets",
    element("h2", {}, region.name, node?.own ? element("span.kind", {}, parentName(node)) : null),
    constructTable(region, everywhere), sourceLines(region),
    ...figures.measurements.flatMap((measurement) => [valueTable(measurement), threadEvents(region, measurement, part)]),
    (node ? [node] : nodes).flatMap((one) => one.allThreads.map(
      (totals) => valueTable(totals, `, WITH ALL THREADS${one.parent === null ? "" : ` ${parentName(one)}`}`))));
  drawSamples(region, everywhere);
}
