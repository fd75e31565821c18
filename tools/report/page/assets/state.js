// The report's data, and what the user has chosen. The address holds the choices, so that they survive a reload.

/** @type {ReportData} */
const data = JSON.parse(byId("data").textContent);
const regionsById = new Map(data.regions.map((region) => [region.id, region]));

/** An empty value is the default. A `sort` is a column's title, after "-" if it is descending. */
const choices = { region: "", node: "", rank: "", process: "", filter: "", kind: "", metric: "", nesting: "", sort: "" };
/** @typedef {keyof typeof choices} Choice */

/** @type {{depends: Choice[], draw: () => void}[]} */
const views = [];

/** Draws a view now, and whenever one of those choices changes. @type {(depends: Choice[], draw: () => void) => void} */
function addView(depends, draw) {
  views.push({ depends, draw });
  draw();
}

/** @param {Partial<typeof choices>} changes */
function choose(changes) {
  const before = { ...choices };
  Object.assign(choices, changes);
  const address = new URLSearchParams(Object.entries(choices).filter(([, value]) => value !== ""));
  history.replaceState(null, "", `#${address}`);
  for (const { depends, draw } of views) if (depends.some((name) => before[name] !== choices[name])) draw();
}

function choicesInAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(Object.keys(choices).map((name) => [name, address.get(name) ?? ""]));
}

/** Whether the run ended, or was looked at, inside this region. @type {(kind: string, figures: {open: boolean}) => boolean} */
const isStuck = (kind, { open }) => open && !data.complete && kind !== "program" && kind !== "thread";

const chosenRank = () => data.job?.ranks.find((rank) => `${rank.number}` === choices.rank);

/** Until the user chooses: where a killed run was, or else the parallel region with most to gain. */
function chosenRegion() {
  const chosen = choices.region === "" ? undefined : regionsById.get(Number(choices.region));
  if (chosen) return chosen;
  const stuck = data.regions.filter((region) => isStuck(region.kind, region));
  const blamed = data.findings.flatMap((finding) => regionsById.get(finding.region ?? -1) ?? []);
  return (stuck.length > 0 ? stuck : [...blamed, ...data.regions]).find((region) => region.team) ?? stuck[0] ?? data.regions[0];
}

function chosenNode() {
  const node = choices.node === "" ? undefined : data.tree[Number(choices.node)];
  return node?.region === chosenRegion()?.id ? node : undefined;
}

/** Chooses a region, and brings its detail into view. @type {(region: number, node?: number) => void} */
function showRegion(region, node) {
  const LEAST_SHOWN_PX = 150;
  choose({ region: `${region}`, node: `${node ?? ""}`, process: "" });
  const { top } = byId("detail").getBoundingClientRect();
  if (top < 0 || top > innerHeight - LEAST_SHOWN_PX) byId("detail").scrollIntoView();
}
