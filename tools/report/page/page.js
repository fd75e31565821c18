// Draws the report. Users' text only ever becomes text nodes, so it can never be markup.

const data = JSON.parse(document.getElementById("data").textContent);
const regionsById = new Map(data.regions.map((region) => [region.id, region]));
const ROWS_AT_ONCE = 200;
const state = { sort: null, descending: true, limit: ROWS_AT_ONCE, chosen: null, rank: null };

const byId = (id) => document.getElementById(id);
const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);

/** element("td.wide", {title: "x"}, "text", child). Null children are left out. */
function element(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  for (const child of children.flat(2)) if (child !== null) node.append(child);
  return node;
}

function styled(node, style) {
  Object.assign(node.style, style);
  return node;
}

function fill(id, ...children) {
  byId(id).replaceChildren(...element("div", {}, ...children).childNodes);
  byId(id).hidden = false;
}

const hint = (text) => element("p.hint", {}, text);
const option = (value, text) => element("option", { value }, text);
const link = (text, onclick) => element("button.link", { type: "button", onclick }, text);

// Numbers. Unknown is "n/a", and nothing is rounded to 0.

function digits(number, significant, leastDecimals) {
  if (number === null) return "n/a";
  if (number === 0) return "0";
  const decimals = Math.max(leastDecimals, significant - 1 - Math.floor(Math.log10(Math.abs(number))));
  return decimals > 10 ? number.toExponential(significant - 1) : number.toFixed(decimals);
}

const seconds = (number) => digits(number, 1, 3);
const percent = (share) => (share === null || !Number.isFinite(share) ? "n/a" : `${digits(100 * share, 1, 1)}%`);
const grouped = (text) => text.replace(/^-?\d{5,}/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, "\u202f"));

function duration(number) {
  if (number === null) return "n/a";
  const [scale, unit] = [[1, "s"], [1e3, "ms"], [1e6, "\u00b5s"]].find(([s]) => number * s >= 1) ?? [1e9, "ns"];
  return `${digits(number * scale, 3, 0)} ${unit}`;
}

function count([value, coverage]) {
  return (value !== null && coverage < 1 ? "~" : "") + grouped(digits(value, Number.isInteger(value) ? 1 : 4, 0));
}

// Small pictures.

/** A bar of coloured pieces, each [class, seconds], of which `whole` would fill it. */
function stack(pieces, whole) {
  const piece = ([kind, size]) => styled(element(`span.${kind}`), { width: `${(100 * size) / whole}%` });
  return element("span.stack", {}, pieces.filter(([, size]) => size > 0).map(piece));
}

const legendEntry = (kind, ...text) => element("span", {}, element(`span.swatch.${kind}`), ...text);
const figure = (value, label, title = "") =>
  element("div", { title }, element("b", {}, value), element("span.hint", {}, label));

// The top of the page.

function drawBreakdown({ slices, wall, scope, efficiency, balance, limit, busy }) {
  const entry = (slice) => legendEntry(slice.key, `${slice.label} `, element("b", {}, percent(slice.seconds / wall)),
    element("span.hint", {}, ` ${seconds(slice.seconds)} s`));
  fill("breakdown",
    element("div", {},
      element("h2", {}, `Where the time went${scope}`),
      stack(slices.map((slice) => [slice.key, slice.seconds]), wall),
      element("div.legend", {}, slices.filter((slice) => slice.seconds > 0).map(entry))),
    element("div.figures", {},
      busy === null ? null : figure(busy.toFixed(1), "CPUs busy", "On average. A thread that spins while it waits counts"),
      efficiency === null ? null : figure(percent(efficiency), "Parallel efficiency", "The share of all threads' time that is useful work"),
      balance === null ? null : figure(percent(balance), "Load balance", "100% if all threads have equal work"),
      limit === null ? null : figure(`${limit.toFixed(1)}\u00d7`, "Speed-up limit",
        "What the serial part allows, against one thread")));
}

function findingCard(finding) {
  const region = regionsById.get(finding.region);
  const reveal = () => {
    choose(region);
    byId("detail").scrollIntoView({ block: "nearest" });
  };
  return element("article.card.finding", {},
    element("div.saving", {},
      element("b", {}, finding.saving > 0 ? `${digits(finding.saving, 2, 0)} s` : "n/a"), element("span.hint", {}, "est. saving")),
    element("div", {},
      element("p.headline", {}, region ? link(finding.text, reveal) : finding.text),
      element("p", {}, finding.evidence),
      element("p", {}, element("b", {}, "Next: "), finding.next),
      finding.place ? element("p.place", {}, finding.place) : null));
}

function drawFindings() {
  const none = element("p.card", {}, element("b", {}, "No findings. "), data.checks);
  if (data.findings.length > 0) fill("findings", data.findings.map(findingCard));
  else if (data.checks) fill("findings", none);
}

// Small tables: constructs, gaps and threads.

/** Each column is [title, function from an item to its cell]. The first holds names. */
function smallTable(columns, items) {
  const drawn = items.slice(0, ROWS_AT_ONCE);
  const row = (item) => element("tr", { title: item.place ?? "" }, columns.map(([, cell]) => element("td", {}, cell(item))));
  return [
    element("div.scroll", {}, element("table.rows", {},
      element("thead", {}, element("tr", {}, columns.map(([title]) => element("th", { scope: "col" }, title)))),
      element("tbody", {}, drawn.map(row)))),
    drawn.length < items.length ? hint(`The first ${drawn.length} of ${items.length} rows.`) : null,
  ];
}

const nameColumn = (title) => [title, (item) => item.name];
const secondsColumn = (title, key) => [`${title} [s]`, (item) => (item[key] === undefined ? "" : seconds(item[key]))];
const callColumns = [["Calls", (item) => grouped(item.calls)], secondsColumn("Time", "time"),
  ["Per call", (item) => duration(Number(item.calls) > 0 ? item.time / Number(item.calls) : null)]];

function constructTable({ constructs }) {
  if (constructs.length === 0) return null;
  const columns = [nameColumn("Construct"), ...callColumns, secondsColumn("Wait", "wait"), secondsColumn("Imbalance", "imbalance")];
  return [element("h3", {}, "INSIDE"), smallTable(columns, constructs),
    hint("Loops and other stretches have the team's mean times. Tasks and waits are summed over threads.")];
}

function drawGapsAndThreads() {
  const hottest = data.gaps.some((gap) => gap.hottest) ? [["Hottest", (gap) => element("span.text", {}, gap.hottest)]] : [];
  if (data.gaps.length > 0) {
    fill("gaps", element("h2", {}, "Serial code"), smallTable([nameColumn("Gap"), ...callColumns, ...hottest], data.gaps));
  }
  if (data.threads.length < 2) return;
  const columns = ["Life", "Running", "Blocked", "Preempted"].map((title) => secondsColumn(title, title.toLowerCase()));
  fill("threads", element("h2", {}, "Threads"),
    smallTable([nameColumn("Thread"), ...columns], data.threads.filter((thread) => !thread.idle)), data.idle ? hint(data.idle) : null);
}

// The table of regions. It draws a few hundred rows at a time, however many there are.

function timeColumn(title, value, bound = () => "") {
  return { title, value, cell: (row) => (value(row) === undefined ? "" : bound(row) + seconds(value(row))) };
}

function shareCell(row) {
  const waits = (row.team ?? []).map((time, i) => [data.categories[i].key, time]).slice(1);
  if (row.team) waits.push(["runtime_s", row.runtime]);
  else if (row.mpi) waits.push(["mpi_s", row.mpi]);
  const pieces = [[row.team ? "work_s" : "serial_s", waits.reduce((rest, [, time]) => rest - time, row.wall)], ...waits];
  return [percent(row.wall / data.wall), stack(pieces, data.wall)];
}

function metricColumn(choice) {
  const [group, label] = choice.split(":").map(Number);
  const find = (row) => row.measurements.find((measurement) => measurement.group === group)?.values[label];
  const cell = (row) => (find(row) ? count(find(row)) : "");
  return { title: data.groups[group].labels[label].name, value: (row) => find(row)?.[0], cell };
}

function nameCell(row) {
  const kind = row.kind && !row.team ? element("span.kind", {}, row.kind) : null;
  return ["\u2003".repeat(Math.min(row.depth ?? 0, 32)), row.name, kind];
}

function tableColumns(nested) {
  const waitColumn = ({ key, name }, i) => i > 0 && key !== "mpi_s" && !nested && data.regions.some((region) => region.team?.[i] > 0) &&
    timeColumn(`${name} [s]`, (row) => row.team?.[i]);
  return [
    { title: "Region", value: (row) => row.name, cell: nameCell },
    timeColumn("Time [s]", (row) => row.wall, (row) => (row.open ? ">" : "")),
    !nested && data.wall !== null && { title: "Of run", value: (row) => row.wall, cell: shareCell },
    nested && timeColumn("Self [s]", (row) => row.self),
    { title: "Calls", value: (row) => Number(row.calls), cell: (row) => grouped(row.calls) },
    ...data.categories.map(waitColumn),
    !nested && data.job && timeColumn("MPI [s]", (row) => row.mpi),
    !nested && byId("metric").value && metricColumn(byId("metric").value),
  ].filter(Boolean);
}

function passesFilters() {
  const [words, kind] = [byId("filter").value.trim().toLowerCase(), byId("kind").value];
  return (region) => region !== undefined && (!kind || region.kind === kind) &&
    `${region.wholeName ?? region.name}\n${region.place}`.toLowerCase().includes(words);
}

function flatRows(columns) {
  const rows = data.regions.filter(passesFilters());
  const column = columns.find((one) => one.title === state.sort);
  if (!column) return rows;
  const keyed = rows.map((row) => [column.value(row) ?? null, row]);
  const sign = state.descending ? -1 : 1;
  // Unknown values stay at the end in either direction.
  keyed.sort(([a], [b]) => (a === null) - (b === null) || sign * ((a > b) - (a < b)));
  return keyed.map(([, row]) => row);
}

/** The nodes that pass the filters, and all that enclose them. */
function nestedRows() {
  const passes = passesFilters();
  const kept = data.tree.map((node) => passes(regionsById.get(node.region)));
  for (let i = kept.length - 1; i >= 0; i--) if (kept[i] && data.tree[i].parent !== null) kept[data.tree[i].parent] = true;
  return data.tree.filter((_, i) => kept[i]);
}

function headerCell(column, sortable) {
  const sortBy = () => {
    state.descending = state.sort === column.title ? !state.descending : column.title !== "Region";
    state.sort = column.title;
    drawTable();
    byId("table").querySelector("[aria-sort] button").focus();
  };
  const cell = element("th", { scope: "col" }, sortable ? link(column.title, sortBy) : column.title);
  if (sortable && state.sort === column.title) cell.ariaSort = state.descending ? "descending" : "ascending";
  return cell;
}

function tableRow(row, columns) {
  const region = regionsById.get(row.id ?? row.region);
  const pick = () => region && choose(region);
  const onkeydown = (event) => event.key === "Enter" && pick();
  const cells = columns.map((column) => element("td", {}, column.cell(row)));
  cells[0].title = row.name;
  return element("tr", { region, tabIndex: 0, onclick: pick, onkeydown }, cells);
}

function markChosenRow() {
  for (const row of byId("table").tBodies[0].rows) row.classList.toggle("chosen", row.region === state.chosen);
}

function drawTable() {
  const nested = byId("nesting").checked;
  const columns = tableColumns(nested);
  const rows = nested ? nestedRows() : flatRows(columns);
  const drawn = rows.slice(0, state.limit);
  byId("table").tHead.replaceChildren(element("tr", {}, columns.map((column) => headerCell(column, !nested))));
  byId("table").tBodies[0].replaceChildren(...drawn.map((row) => tableRow(row, columns)));
  byId("count").textContent = `${drawn.length} of ${rows.length} rows. Choose one to see its threads.`;
  byId("more").hidden = drawn.length === rows.length;
  byId("metric").disabled = nested;
  markChosenRow();
}

function setUpTable() {
  const kinds = [...new Set(data.regions.map((region) => region.kind))];
  fill("kind", option("", "All kinds"), kinds.map((kind) => option(kind, kind)));
  fill("metric", option("", "Add a metric"), data.groups.map((group, g) =>
    element("optgroup", { label: group.name }, group.labels.map((label, i) => option(`${g}:${i}`, label.name)))));
  byId("nesting-label").hidden = data.tree.every((node) => node.parent === null);
  const showRows = (limit) => {
    state.limit = limit;
    drawTable();
  };
  for (const id of ["filter", "kind", "metric", "nesting"]) byId(id).oninput = () => showRows(ROWS_AT_ONCE);
  byId("more").onclick = () => showRows(state.limit + ROWS_AT_ONCE);
  drawTable();
}

// The chosen region. A thread's row is [thread, cpu, work, ...waits], with a time for each of data.categories.

const threadName = (region, thread) => `${region.onDevice ? "GPU" : "thread"} ${thread}`;

function threadBars(region, part) {
  // The waits are drawn in reverse, so that a bar ends with the barrier wait, as a thread's part of a region does.
  const inBarOrder = ([work, ...waits]) => [work, ...waits.reverse()];
  const longest = largest(part.rows.map((row) => row.slice(2).reduce((sum, time) => sum + time)));
  const waitText = (time, i) => `${data.categories[i].legend.toLowerCase()} ${seconds(time)} s`;
  const bar = ([thread, , ...times]) => [
    element("span.hint", {}, threadName(region, thread)),
    Object.assign(stack(inBarOrder(times.map((time, i) => [data.categories[i].key, time])), longest),
      { title: region.splitsWaits ? times.map(waitText).slice(1).join(", ") : "" }),
    element("span", {}, `${seconds(times[0])} s`),
  ];
  const processes = element("select", { ariaLabel: "Process", oninput: () => choose(region, Number(processes.value)) },
    region.parts.map(({ process }) =>
      option(process, data.processes[process].name + (process === region.slowest ? " (slowest)" : ""))));
  processes.value = part.process;
  const drawn = part.rows.slice(0, 4096);
  return [
    element("h3", {}, region.splitsWaits ? "WORK AND WAIT" : "TIME", region.processes > 1 ? processes : null),
    element("div.bars", {}, drawn.map(bar)),
    drawn.length < part.rows.length ? hint(`The first ${drawn.length} of ${part.rows.length} threads.`) : null,
    region.splitsWaits ? element("div.legend.hint", {},
      inBarOrder(data.categories).map(({ key, legend }) => legendEntry(key, legend))) : null,
  ];
}

function heatColour(share) {
  const [cool, hot] = [[214, 229, 250], [16, 58, 138]];
  const [from, to] = matchMedia("(prefers-color-scheme: dark)").matches ? [[32, 52, 86], [170, 206, 255]] : [cool, hot];
  return `rgb(${from.map((channel, i) => Math.round(channel + (to[i] - channel) * share))})`;
}

function heatMap(region) {
  const { parts } = region;
  if (region.processes < 2) return null;
  const title = element("h3", {}, "WORK BY RANK AND THREAD");
  if (parts.length < 2) return [title, hint("Left out to keep the page small. --region gives a page that has it.")];
  const tallest = parts.reduce((a, b) => (b.rows.length > a.rows.length ? b : a));
  if (tallest.rows.length === 0) return null;
  const works = parts.flatMap((part) => part.rows.map((row) => row[2]));
  const most = largest(works);
  // Start the scale at half the maximum or lower, so that a difference of 1% does not look dramatic.
  const least = works.reduce((a, b) => Math.min(a, b), most / 2);
  const canvas = element("canvas", { width: parts.length, height: tallest.rows.length, role: "img", ariaLabel: "Heat map" });
  const context = canvas.getContext("2d");
  const colours = Array.from({ length: 65 }, (_, step) => heatColour(step / 64));
  parts.forEach((part, x) => part.rows.forEach((row, y) => {
    context.fillStyle = colours[Math.round((64 * (row[2] - least)) / (most - least || 1))];
    context.fillRect(x, y, 1, 1);
  }));
  const readout = element("span", {}, "Click a rank for its threads.");
  const under = (event) => {
    const part = parts[Math.floor((event.offsetX / canvas.clientWidth) * parts.length)];
    return [part, part?.rows[Math.floor((event.offsetY / canvas.clientHeight) * canvas.height)]];
  };
  canvas.onmousemove = (event) => {
    const [part, row] = under(event);
    if (row) readout.textContent = `${data.processes[part.process].name}, ${threadName(region, row[0])}: ${seconds(row[2])} s`;
  };
  canvas.onclick = (event) => choose(region, under(event)[0]?.process);
  const ends = (items, name) => [...new Set([items[0], items.at(-1)])].map((item) => element("span", {}, name(item)));
  const ramp = styled(element("span.ramp"), { background: `linear-gradient(90deg, ${colours[0]}, ${colours[64]})` });
  return [title, element("div.heat.hint", {},
    element("div.axis.upright", {}, ends(tallest.rows, (row) => threadName(region, row[0]))),
    styled(canvas, { height: `${Math.min(Math.max(14 * canvas.height, 44), 256)}px` }),
    element("span"), element("div.axis", {}, ends(parts, (part) => data.processes[part.process].name)),
    element("span"), element("div.axis.key", {}, element("span", {}, `${seconds(least)} s`, ramp, `${seconds(most)} s`), readout))];
}

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return groups;
}

function placement(region, chosenPart) {
  const host = data.hosts.find(({ name }) => name === data.processes[chosenPart.process].host);
  if (!host || region.onDevice) return null;
  const parts = region.parts.filter((part) => data.processes[part.process].host === host.name);
  const threads = groupBy(parts.flatMap((part) => part.rows.map(([thread, cpu]) => ({ part, thread, cpu }))), (one) => one.cpu);
  const cpuBox = ([id]) => {
    const here = threads.get(id) ?? [];
    const title = here.map(({ part, thread }) => `${data.processes[part.process].name}, thread ${thread}`).join("\n");
    const text = here.length > 3 ? `${here.length} threads` : here.map(({ thread }) => `t${thread}`).join(" ") || "\u00a0";
    const look = ["", ".used", ".used.shared"][Math.min(here.length, 2)];
    return element(`div.cpu${look}`, { title }, element("small", {}, `${id}`), text);
  };
  const socketBox = ([socket, cpus]) => [
    element("span.hint", {}, `${host.name}, socket ${socket}: CPUs by core`),
    element("div.socket", {}, [...groupBy(cpus, (cpu) => cpu[1]).values()].map((core) => element("div.core", {}, core.map(cpuBox)))),
  ];
  return [element("h3", {}, "WHERE THREADS LAST RAN"), [...groupBy(host.cpus, (cpu) => cpu[2])].flatMap(socketBox)];
}

function valueTable({ group, share, values }, scope = "") {
  const { name, labels } = data.groups[group];
  const row = (label, i) => {
    const [value, coverage] = values[i];
    const remarks = [label.socketWide && "socket-wide", value !== null && coverage < 1 && `estimated from ${percent(coverage)}`];
    return element("tr", { title: value === null ? label.reason ?? "" : "" },
      element("td", {}, label.name, element("span.kind", {}, remarks.filter(Boolean).join(", "))),
      element("td", {}, count(values[i])));
  };
  const rows = labels.map(row);
  const metricsFirst = [false, true].flatMap((isEvent) => rows.filter((_, i) => labels[i].isEvent === isEvent));
  const calls = share < 1 ? `, ON ${percent(share)} OF CALLS` : "";
  return [element("h3", {}, `GROUP ${name}${calls}${scope}`), element("table.values", {}, metricsFirst)];
}

function regionFigures(region) {
  const known = (key, label, format = duration) => ((region[key] ?? null) === null ? null : figure(format(region[key]), label));
  return element("div.figures", {},
    known("calls", "Calls", grouped), known("shortest", "Shortest"), known("mean", "Mean"), known("longest", "Longest"),
    region.processes > 1 ? known("least", "Fastest rank") : null,
    known("overhead", "Our overhead", (number) => `~${duration(number)}`));
}

function choose(region, process = state.rank?.process) {
  state.chosen = region;
  const partOf = (wanted) => region.parts.find((one) => one.process === wanted);
  const part = partOf(process) ?? partOf(region.slowest);
  const rolledUp = data.tree.filter((node) => node.region === region.id).flatMap((node) => node.measurements.map(
    (one) => valueTable(one, `, WITH ALL THREADS${node.parent === null ? "" : ` in ${data.tree[node.parent].name}`}`)));
  fill("detail",
    element("h2", {}, region.name, element("span.kind", {}, region.kind + (region.open ? ", a call was open" : ""))),
    region.wholeName ? element("p.place", {}, region.wholeName) : null,
    region.place ? element("p.place", {}, region.place) : null,
    region.callers.length > 0 ? element("p.place", {}, `called from ${region.callers.join(" < ")}`) : null,
    regionFigures(region), threadBars(region, part), heatMap(region), placement(region, part));
  fill("facets",
    element("h2", {}, region.name), constructTable(region), sourceLines(region),
    region.measurements.map((measurement) => valueTable(measurement)), rolledUp);
  drawSamples(region);
  markChosenRow();
}

function drawPage() {
  document.title = `${data.name} - likwid-auto`;
  fill("name", data.name);
  fill("facts", data.facts);
  byId("facts").classList.toggle("incomplete", !data.complete);
  if (data.breakdown) {
    drawBreakdown(data.breakdown);
    drawFindings();
  }
  if (data.job) drawJob();
  if (data.warnings.length > 0) fill("warnings", data.warnings.map((text) => element("p.warning", {}, text)));
  drawGapsAndThreads();
  setUpTable();
  if (data.notes.length > 0) {
    fill("notes", element("h2", {}, "Notes"), element("ul", {}, data.notes.map((note) => element("li", {}, note))));
  }
  if (data.regions.length === 0) return;
  const candidates = [...data.findings.map((finding) => regionsById.get(finding.region)), ...data.regions];
  choose(candidates.find((region) => region?.team) ?? data.regions[0]);
  matchMedia("(prefers-color-scheme: dark)").onchange = () => choose(state.chosen);
}

drawPage();
