// The chosen region's work, with a column for each rank and a row for each thread.

/** @param {number} share */
function heatColour(share) {
  const isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const [from, to] = isDark ? [[32, 52, 86], [170, 206, 255]] : [[214, 229, 250], [16, 58, 138]];
  return `rgb(${from.map((channel, i) => Math.round(channel + (to[i] - channel) * share))})`;
}

/** Texts at the middles of some columns. @type {(parts: Part[], text: (part: Part, x: number) => string) => HTMLElement} */
function columnLabels(parts, text) {
  return element("div.ticks", {}, parts.map((part, x) => (text(part, x) === "" ? null :
    styled(element("span", {}, text(part, x)), { left: `${(100 * (x + 0.5)) / parts.length}%` }))));
}

/** A rank that is still in a call has no total, so its column stays empty. @param {Part[]} parts */
function paintHeat(parts) {
  const works = parts.flatMap((part) => (part.open ? [] : part.rows.map((row) => row[2])));
  const most = largest(works);
  // Start the scale at half the maximum or lower, so that a difference of 1% does not look dramatic.
  const least = works.reduce((a, b) => Math.min(a, b), most / 2);
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: parts.length, height: largest(parts.map((part) => part.rows.length)) });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const colours = Array.from({ length: 65 }, (_, step) => heatColour(step / 64));
  parts.forEach((part, x) => (part.open ? [] : part.rows).forEach((row, y) => {
    context.fillStyle = colours[Math.round((64 * (row[2] - least)) / (most - least || 1))];
    context.fillRect(x, y, 1, 1);
  }));
  const ramp = styled(element("span.ramp"), { background: `linear-gradient(90deg, ${colours[0]}, ${colours[64]})` });
  return { canvas, key: element("span", {}, `${seconds(least)} s`, ramp, `${seconds(most)} s`) };
}

/** @type {(region: Region, figures: Figures, chosen: Part) => Child} */
function heatMap(region, { parts, processes, slowest }, chosen) {
  const MOST_LABELS = 8;
  if (processes < 2) return null;
  const title = element("h3", {}, `${region.splitsWaits ? "WORK" : "TIME"} BY RANK AND THREAD`);
  if (parts.length < 2) return [title, hint("Left out to keep the page small. --region gives a page that has it.")];
  const tallest = parts.reduce((a, b) => (b.rows.length > a.rows.length ? b : a));
  if (tallest.rows.length === 0) return null;

  const { canvas, key } = paintHeat(parts);
  const line = readout("Click a rank, or move with the arrow keys, for its threads.");
  /** @param {Part} part */
  const nameOf = (part) => data.processes[part.process].name;
  /** @param {number} x */
  const show = (x) => choose({ process: `${parts[clamp(x, 0, parts.length - 1)].process}` });
  /** @param {MouseEvent} event */
  const columnAt = (event) => Math.floor((event.offsetX / canvas.clientWidth) * parts.length);
  canvas.onmousemove = (event) => {
    const part = parts[columnAt(event)];
    const row = part?.rows[Math.floor((event.offsetY / canvas.clientHeight) * canvas.height)];
    if (row) line.textContent = `${nameOf(part)}, ${threadName(region, row[0])}: ${part.open ? "open, after " : ""}${seconds(row[2])} s`;
  };
  canvas.onclick = (event) => show(columnAt(event));
  onKeys(canvas, movingKeys((steps) => show(parts.indexOf(chosen) + steps)));
  Object.assign(canvas, { tabIndex: 0, role: "application", ariaLabel: `Heat map, at ${nameOf(chosen)}` }).dataset.key = "heat map";

  const every = 2 ** Math.max(0, Math.ceil(Math.log2(parts.length / MOST_LABELS)));
  const hasRanks = parts.every((part) => nameOf(part).startsWith("rank "));
  const open = parts.filter((part) => part.open).length;
  return [title, element("div.heat.hint", {},
    element("span"), columnLabels(parts, (part) => (part.open ? "\u00d7" : part.process === slowest ? "\u25c6" : "")),
    element("div.axis.upright", {}, [...new Set([0, tallest.rows.length - 1])].map((y) => element("span", {}, threadName(region, tallest.rows[y][0])))),
    styled(canvas, { height: `${clamp(14 * canvas.height, 44, 256)}px` }),
    element("span"), columnLabels(parts, (part) => (part === chosen ? "\u25b2" : "")),
    element("span", {}, hasRanks ? "rank" : "process"),
    columnLabels(parts, (part, x) => (x % every === 0 ? nameOf(part).replace(/^(rank|pid) /, "") : "")),
    element("span"), element("div.axis.key", {}, key,
      element("span", {}, `\u25b2 shown above, \u25c6 slowest${open > 0 ? `, \u00d7 open (${open})` : ""}`))), line];
}
