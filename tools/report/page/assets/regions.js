// The table of regions, flat or nested. It draws a few hundred rows at a time, however many there are.

/**
 * @typedef {object} Row
 * @property {string} name
 * @property {number} wall
 * @property {string} calls
 * @property {Region} [region] A node lacks these two if its region is filtered out of the page.
 * @property {Figures} [figures]
 * @property {number} [node] The rest is only for a row of the tree.
 * @property {number} [depth]
 * @property {number} [self]
 */
/** @typedef {{title: string, value: (row: Row) => string | number | null | undefined, cell: (row: Row) => Child}} TableColumn */

/** @type {Row[]} */
let rowsInTable = [];

/** @type {(title: string, value: (row: Row) => number | null | undefined) => TableColumn} */
const timeColumn = (title, value) => ({ title: `${title} [s]`, value, cell: secondsColumn(title, value)[1] });

/** An open call's time is only known to be at least so long. @type {(row: Row, text: string) => string} */
const atLeast = ({ figures, wall }, text) => (!figures?.open ? text : wall > 0 ? `>${text}` : "n/a");

/** @param {Row} row */
function nameCell({ name, region, figures, depth = 0 }) {
  return styled(element("div", {}, name,
    region && !region.team ? element("span.kind", {}, region.kind) : null,
    figures?.open ? element("span.kind.warning", {}, "open") : null), { paddingLeft: `${Math.min(depth, 16)}em` });
}

/** @returns {TableColumn[]} */
function metricColumns() {
  const [group, label] = choices.metric.split(":").map(Number);
  const title = data.groups[group]?.labels[label]?.name;
  /** @param {Row} row */
  const find = (row) => row.figures?.measurements.find((measurement) => measurement.group === group)?.values[label];
  /** @param {Row} row */
  const cell = (row) => {
    const found = find(row);
    return found ? count(found) : "";
  };
  return title === undefined ? [] : [{ title, value: (row) => find(row)?.[0], cell }];
}

function tableColumns() {
  const { wall } = data;
  /** @type {TableColumn[]} */
  const columns = [
    { title: "Region", value: (row) => row.name, cell: nameCell },
    { title: "Time [s]", value: (row) => row.wall, cell: (row) => atLeast(row, seconds(row.wall)) },
  ];
  if (choices.nesting) columns.push(timeColumn("Self", (row) => row.self));
  if (wall !== null) {
    columns.push({ title: "Of run", value: (row) => row.wall,
      cell: (row) => [atLeast(row, percent(row.wall / wall)), stack(row.figures?.bar ?? [["unsplit", row.wall]], wall)] });
  }
  columns.push({ title: "Calls", value: (row) => Number(row.calls), cell: (row) => grouped(row.calls) });
  data.categories.forEach(({ key, name }, i) => {
    if (i > 0 && key !== "mpi_s" && data.regions.some((region) => region.team?.[i])) columns.push(timeColumn(name, (row) => row.figures?.team?.[i]));
  });
  if (data.job) columns.push(timeColumn("MPI", (row) => row.figures?.mpi));
  return [...columns, ...metricColumns()];
}

/** As with --region: a part of the text, or a shell pattern for all of it. @param {string} pattern */
function matcherFor(pattern) {
  const source = pattern.replace(/\[!?[^\]]+\]|\*+|\W/g, (token) => {
    if (token.length > 2 && token[0] === "[") return token.replace("[!", "[^").replaceAll("\\", "\\\\");
    return token[0] === "*" ? ".*" : token === "?" ? "." : `\\${token}`;
  });
  /** @param {string} text */
  const holdsIt = (text) => text.toLowerCase().includes(pattern.toLowerCase());
  try {
    const whole = new RegExp(`^${source}$`, "i");
    return (/** @type {string} */ text) => holdsIt(text) || whole.test(text);
  } catch {
    return holdsIt; // As for the range in [z-a].
  }
}

function passesFilters() {
  const matches = matcherFor(choices.filter.trim());
  return (/** @type {Region | undefined} */ region) => region !== undefined && (!choices.kind || region.kind === choices.kind) &&
    [region.name, region.wholeName ?? "", region.name.replace(/ \([^(]*$/, ""), region.place].some(matches);
}

/** @type {(columns: TableColumn[]) => Row[]} */
function flatRows(columns) {
  const rows = data.regions.filter(passesFilters()).map(
    (region) => ({ name: region.name, wall: region.wall, calls: region.calls, region, figures: region }));
  const column = columns.find((one) => one.title === choices.sort.replace(/^-/, ""));
  if (!column) return rows.sort((a, b) => Number(isStuck(b.region.kind, b.region)) - Number(isStuck(a.region.kind, a.region)));
  const sign = choices.sort.startsWith("-") ? -1 : 1;
  // Unknown values stay at the end in either direction.
  return rows.map((row) => ({ row, key: column.value(row) ?? null })).sort(({ key: a }, { key: b }) =>
    (a === null || b === null ? Number(a === null) - Number(b === null) : sign * (Number(a > b) - Number(a < b)))).map(({ row }) => row);
}

/** The nodes that pass the filters, and all that enclose them. @returns {Row[]} */
function nestedRows() {
  const passes = passesFilters();
  const kept = data.tree.map((node) => passes(regionsById.get(node.region)));
  for (let i = kept.length - 1; i >= 0; i--) {
    const { parent } = data.tree[i];
    if (kept[i] && parent !== null) kept[parent] = true;
  }
  return data.tree.map((node, i) => {
    const region = regionsById.get(node.region);
    return { ...node, node: i, region, figures: node.own ?? region };
  }).filter((_, i) => kept[i]);
}

/** @param {TableColumn} column */
function headerCell({ title }) {
  if (choices.nesting) return element("th", { scope: "col" }, title);
  const order = { [title]: "ascending", [`-${title}`]: "descending" }[choices.sort];
  const descends = order ? order === "ascending" : title !== "Region";
  return element("th", { scope: "col", ariaSort: order ?? null }, link(title, () => choose({ sort: (descends ? "-" : "") + title }), title));
}

/** A region that was not chosen in the tree marks all its nodes, since the detail is then their sum. */
function markChosenRow() {
  const [body] = inside(byId("table"), "tbody");
  const [region, node] = [chosenRegion(), chosenNode()];
  const rows = inside(body, "tr");
  rows.forEach((row, i) => {
    const isChosen = rowsInTable[i].region === region && (!node || !choices.nesting || data.tree[rowsInTable[i].node ?? -1] === node);
    row.classList.toggle("chosen", isChosen);
    row.ariaCurrent = isChosen ? "true" : null;
  });
  return rows;
}

function drawTable(limit = ROWS_AT_ONCE) {
  const columns = tableColumns();
  const all = choices.nesting ? nestedRows() : flatRows(columns);
  rowsInTable = all.slice(0, limit);
  const [head, body] = inside(byId("table"), "thead, tbody");
  replaceInside(head, element("tr", {}, columns.map(headerCell)));
  replaceInside(body, rowsInTable.map((row) => {
    const onclick = () => row.region && showRegion(row.region.id, row.node);
    return element("tr", { key: `${row.region?.id} ${row.node}`, tabIndex: -1, onclick }, columns.map(
      (column, i) => element("td", i === 0 ? { title: row.name } : {}, column.cell(row))));
  }));
  const rows = markChosenRow();
  makeArrowList(body, rows, rows.find((row) => row.ariaCurrent));
  byId("count").textContent = `${rows.length} of ${all.length} rows. Choose one to see its threads.`;
  byId("more").hidden = rows.length === all.length;
  byId("more").onclick = () => drawTable(limit + ROWS_AT_ONCE)[limit].focus();
  return rows;
}

function setUpTable() {
  fill("kind", option("", "All kinds"), [...new Set(data.regions.map((region) => region.kind))].map((kind) => option(kind, kind)));
  fill("metric", option("", "Add a metric"), data.groups.map((group, g) =>
    element("optgroup", { label: group.name }, group.labels.map((label, i) => option(`${g}:${i}`, label.name)))));
  byId("nesting-label").hidden = data.tree.every((node) => node.parent === null);
  const [filter, kind, metric, nesting] = /** @type {HTMLInputElement[]} */ (["filter", "kind", "metric", "nesting"].map(byId));
  for (const input of [filter, kind, metric]) input.oninput = () => choose({ [input.id]: input.value });
  nesting.oninput = () => choose({ nesting: nesting.checked ? "on" : "", node: "" });
  addView(["filter", "kind", "metric", "nesting", "sort"], () => {
    [filter.value, kind.value, metric.value, nesting.checked] = [choices.filter, choices.kind, choices.metric, choices.nesting !== ""];
    drawTable();
    byId("rows").scrollTop = 0;
  });
  addView(["region", "node"], markChosenRow);
}
