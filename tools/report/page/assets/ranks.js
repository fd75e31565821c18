// An MPI job: its efficiencies, each rank's split, and its calls. Choosing a rank shows that rank all over the page.

/** @param {Job} job */
function drawMpiCalls(job) {
  const rank = chosenRank();
  /** @type {Column<MpiCalls>[]} */
  const columns = [["Function", (calls) => [calls.name, element("span.kind", {}, calls.caller)]], callColumns[1],
    ["Wait [s]", (calls) => calls.wait], callColumns[0], ["Data", (calls) => calls.data]];
  fill("mpi", element("h2", {}, rank ? `Longest MPI calls of rank ${rank.number}` : "MPI calls, summed over ranks"),
    smallTable(columns, (rank ?? job).calls),
    hint("Wait is the part of the time that went on waiting for a later rank. It is an estimate."));
}

/** Those that did not finish come first. Of a large job, only they, the slowest and the fastest are drawn. @param {Rank[]} ranks */
function ranksToDraw(ranks) {
  /** @type {(a: Rank, b: Rank) => number} */
  const unfinishedFirst = (a, b) => Number("state" in b) - Number("state" in a);
  const sorted = [...ranks].sort((a, b) => unfinishedFirst(a, b) || b.useful - a.useful);
  sorted.splice(ROWS_AT_ONCE * 0.75, ranks.length - ROWS_AT_ONCE);
  return sorted.sort((a, b) => unfinishedFirst(a, b) || a.number - b.number);
}

/** @type {(job: Job, breakdown: Breakdown) => void} */
function drawJob(job, { slices }) {
  const { ranks, levels, slowest } = job;
  const longest = largest(ranks.map((rank) => rank.wall));
  /** @param {Rank} rank */
  const rankName = (rank) => `rank ${rank.number} on ${data.processes[rank.process].host}${rank === ranks[slowest] ? " (slowest)" : ""}`;
  const select = dropDown("Rank", [option("", "All ranks"), ...ranks.map((rank) => option(rank.number, rankName(rank)))], "",
    (rank) => choose({ rank, process: "" }));
  /** @param {Rank} rank */
  const toggle = (rank) => choose({ rank: chosenRank() === rank ? "" : `${rank.number}`, process: "" });
  /** @type {Column<Rank>[]} */
  const columns = [
    ["Rank", (rank) => [link(rankName(rank), () => toggle(rank)), rank.state ? element("p.warning", {}, rank.state) : null]],
    ["Split", (rank) => stack(slices.map((slice, i) => [slice.key, rank.parts[i]]), longest)],
    secondsColumn("Useful", (rank) => rank.useful), secondsColumn("MPI", (rank) => rank.mpi), ["Wait [s]", (rank) => rank.wait]];
  /** @type {Column<Level>[]} */
  const ratios = [nameColumn("Level"), ["Parallel", (level) => percent(level.parallel)],
    ["Load balance", (level) => percent(level.balance)], ["Communication", (level) => percent(level.communication)]];
  const drawn = ranksToDraw(ranks);
  fill("ranks",
    element("div.toolbar", {}, element("h2", {}, "Ranks"), Object.assign(select, { id: "rank" })),
    smallTable(columns, drawn),
    drawn.length < ranks.length ? hint(`The slowest and the fastest of ${ranks.length} ranks. The list above has all.`) : null,
    element("h3", {}, "EFFICIENCY, BY THE POP METHOD"),
    element("div.levels", {}, smallTable(ratios, levels)));
  const [body] = inside(byId("ranks"), "tbody");
  makeArrowList(body, inside(body, "button"));
  addView(["rank"], () => {
    Object.assign(select, { value: chosenRank()?.number ?? "" });
    inside(body, "tr").forEach((row, i) => row.classList.toggle("chosen", drawn[i] === chosenRank()));
    drawMpiCalls(job);
  });
}
