// Draws the report's page. It comes last in the script.

function drawReport() {
  const { breakdown, job, timeline, timelineProblem } = data;
  Object.assign(choices, choicesInAddress());
  drawFrame(data.name, data.facts, data.filtered ? [data.filtered, ...data.warnings] : data.warnings, data.notes);
  byId("facts").classList.toggle("incomplete", !data.complete);
  if (breakdown) {
    addView(["rank"], () => drawBreakdown(breakdown));
    drawFindings();
    addView(["rank"], () => drawHistory(breakdown));
    if (job) drawJob(job, breakdown);
  }
  drawGaps();
  drawThreads();
  setUpTable();
  addView(["region", "node", "rank", "process"], drawDetail);
  if (timeline) drawTimeline(timeline);
  if (timelineProblem) fill("timeline", element("h2", {}, "Timeline"), element("p.warning", {}, timelineProblem));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawDetail);
  addEventListener("hashchange", () => choose(choicesInAddress()));
}

drawReport();
