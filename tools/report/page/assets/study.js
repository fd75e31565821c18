// Draws a scaling study: the speed-ups as a plot, and each region's loss by its causes.

/** @type {StudyData} */
const study = JSON.parse(byId("data").textContent);
const wholeProgram = study.regions[study.regions.length - 1];

/** @param {StudyRow} row */
const rowName = (row) => (row === wholeProgram ? "the whole program" : row.short_name);

/** @type {(tag: string, attributes: Record<string, string | number>, text?: string) => Element} */
function shape(tag, attributes, text = "") {
  const node = document.createElementNS(byId("plot").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, `${value}`);
  node.textContent = text;
  return node;
}

/** The speed-ups lie on a logarithmic axis, with a whisker for the spread of each one's repeats. */
function drawPlot() {
  const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM, MOST_LINES] = [640, 340, 44, 50, 12, 28, 6];
  const lines = [wholeProgram, ...study.regions.slice(0, -1).filter((row) => row.speedup[0] !== null)].slice(0, MOST_LINES);
  const ideal = study.runs.map((run) => (run.threads * run.ranks) / (study.runs[0].threads * study.runs[0].ranks));
  const logs = [...ideal, ...lines.flatMap((row) => row.speedup)].flatMap((speedup) => (speedup ? [Math.log2(speedup)] : []));
  const [low, high] = [Math.floor(Math.min(...logs) - 0.05), Math.max(...logs) + 0.25];
  /** @param {number} run */
  const x = (run) => LEFT + 30 + ((WIDTH - LEFT - RIGHT - 30) * run) / (study.runs.length - 1);
  /** @param {number} speedup */
  const y = (speedup) => TOP + (HEIGHT - TOP - BOTTOM) * clamp((high - Math.log2(speedup)) / (high - low), 0, 1);
  /** @type {(speedups: Series, look: string) => Element} */
  const polyline = (speedups, look) => shape("polyline", {
    class: look, points: speedups.flatMap((speedup, run) => (speedup ? [`${x(run)},${y(speedup)}`] : [])).join(" ") });

  const shapes = study.runs.map((run, i) => shape("text", { x: x(i), y: HEIGHT - 8, "text-anchor": "middle" },
    study.runs.length <= 5 ? run.name : run.name.replace(/ (rank|thread)s?/g, "")));
  for (let power = low; power <= high; power++) {
    shapes.push(shape("line", { class: "grid", x1: LEFT, x2: WIDTH, y1: y(2 ** power), y2: y(2 ** power) }),
      shape("text", { x: LEFT - 6, y: y(2 ** power) + 4, "text-anchor": "end" }, `${power < 0 ? `1/${2 ** -power}` : 2 ** power}\u00d7`));
  }
  shapes.push(polyline(ideal, "ideal"));
  for (const [i, row] of [...lines.entries()].reverse()) {
    shapes.push(polyline(row.speedup, `series${i}`));
    row.speedup.forEach((speedup, run) => {
      if (!speedup) return;
      const [y1, y2] = [row.wall_min_s, row.wall_max_s].map((times) => y(Number(row.wall_s[0]) / Number(times[run])));
      shapes.push(shape("line", { class: `series${i}`, x1: x(run), x2: x(run), y1, y2 }),
        shape("circle", { class: `series${i}`, cx: x(run), cy: y(speedup), r: 3 }));
    });
  }
  byId("plot").setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);
  byId("plot").replaceChildren(...shapes);
  fill("lines", lines.map((row, i) => legendEntry(`series${i}`, rowName(row))), element("span.hint", {}, "Dashed: ideal. Whiskers: the repeats."));
}

/** @param {number} run */
function drawLosses(run) {
  const ranked = study.regions.slice(0, -1).filter((row) => row.lost_s[run] !== null);
  const rows = [wholeProgram, ...ranked.sort((a, b) => Number(b.lost_s[run]) - Number(a.lost_s[run]))];
  /** A figure inside its margin stands in brackets. @type {(loss: number | null, isClear: boolean) => Child} */
  const lossCell = (loss, isClear) => (isClear || loss === null ? seconds(loss) : element("span.hint", {}, `(${loss.toFixed(3)})`));
  /** @type {(row: StudyRow) => Piece[]} */
  const pieces = (row) => (row.causes[run] ?? []).map((key) => [key, Number(row.lost[key][run])]);
  const longest = largest(rows.map((row) => pieces(row).reduce((sum, [, loss]) => sum + loss, 0)));
  const causes = study.causes.filter(({ key }) => rows.some((row) => Math.abs(row.lost[key][run] ?? 0) >= 0.005 * Number(wholeProgram.wall_s[run])));
  /** @type {Column<StudyRow>[]} */
  const columns = [["Region", rowName], ["", (row) => stack(pieces(row), longest)],
    ["Lost [s]", (row) => lossCell(row.lost_s[run], Math.abs(Number(row.lost_s[run])) > Number(row.margin_s[run]))],
    secondsColumn("Margin", (row) => row.margin_s[run])];
  for (const { key, name } of causes) columns.push([name, (row) => lossCell(row.lost[key][run], row.causes[run]?.includes(key) ?? false)]);
  fill("losses",
    element("div.toolbar", {}, element("h2", {}, "Seconds lost against ideal scaling"),
      dropDown("Run", study.runs.map(({ name }, i) => option(i, `at ${name}`)).slice(1), run, (chosen) => {
        history.replaceState(null, "", `#run=${chosen}`);
        drawLosses(Number(chosen));
      })),
    element("div.bars", {}, smallTable(columns, rows)),
    element("div.legend.hint", {}, causes.map(({ key, name }) => legendEntry(key, name))),
    hint("A figure in brackets is no loss beyond its margin, and so proves nothing. It has no bar."));
}

function drawTimes() {
  /** @type {Column<StudyRow>[]} */
  const columns = study.runs.map(({ name, repeats }, run) => [name, (row) => (row.wall_s[run] === null ? "not run" : [
    seconds(row.wall_s[run]), run > 0 && row.speedup[run] ? element("b", {}, ` ${row.speedup[run].toFixed(2)}\u00d7`) : null,
    repeats > 1 ? element("div.hint", {}, `${seconds(row.wall_min_s[run])} to ${seconds(row.wall_max_s[run])}`) : null])]);
  fill("times", element("h2", {}, "Time [s], and speed-up"), smallTable([["Region", rowName], ...columns], [wholeProgram, ...study.regions.slice(0, -1)]));
}

function drawStudy() {
  drawFrame(study.program, study.facts, study.warnings, study.notes);
  /** @param {string | null} text */
  const nextStep = (text) => (text ? element("p", {}, element("b", {}, "Next: "), text) : null);
  fill("findings", element("div.card", {}, element("h2", {}, study.verdict), nextStep(study.next_step)), study.findings.map(({ text, place, next_step: next }) =>
    element("article.card.finding", {}, element("div", {}, element("p.headline", {}, text),
      nextStep(next), place ? element("p.place", {}, place) : null))));
  drawPlot();
  drawTimes();
  const wanted = Number(new URLSearchParams(location.hash.slice(1)).get("run"));
  drawLosses(wanted > 0 && study.runs[wanted] ? wanted : study.runs.length - 1);
}

drawStudy();
