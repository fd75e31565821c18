// An MPI job: its efficiencies, each rank's split, and its calls. Choosing a rank shows that rank all over the page.

function drawMpiCalls() {
  const { rank } = state;
  const title = rank ? `Longest MPI calls of rank ${rank.number}` : "MPI calls, summed over ranks";
  const name = ["Function", (calls) => [calls.name, element("span.kind", {}, calls.caller)]];
  const columns = [name, secondsColumn("Time", "time"), ["Wait [s]", (calls) => calls.wait], callColumns[0], ["Data", (calls) => calls.data]];
  fill("mpi", element("h2", {}, title), smallTable(columns, (rank ?? data.job).calls),
    hint("Wait is the part of the time that went on waiting for a later rank. It is an estimate."));
}

/** `index` is into the job's ranks, or "" for the whole job. */
function chooseRank(index) {
  const rank = data.job.ranks[index] ?? null;
  state.rank = rank;
  byId("rank").value = index;
  for (const row of byId("ranks").querySelectorAll("tbody tr")) row.classList.toggle("chosen", row.rank === rank);
  drawBreakdown(rank === null ? data.breakdown : {
    slices: data.breakdown.slices.map((slice, i) => ({ ...slice, seconds: rank.parts[i] })),
    wall: rank.wall, scope: ` in rank ${rank.number}`, busy: rank.busy, efficiency: null, balance: null, limit: null,
  });
  drawMpiCalls();
  if (state.chosen) choose(state.chosen);
}

/** Of a large job, those that did not finish and the slowest and the fastest, in the order of their numbers. */
function ranksToDraw() {
  const { ranks } = data.job;
  if (ranks.length <= ROWS_AT_ONCE) return ranks;
  const sorted = [...ranks].sort((a, b) => Number("state" in b) - Number("state" in a) || b.useful - a.useful);
  return [...sorted.slice(0, ROWS_AT_ONCE * 0.75), ...sorted.slice(-ROWS_AT_ONCE * 0.25)].sort((a, b) => a.number - b.number);
}

function drawJob() {
  const { ranks, levels, slowest } = data.job;
  const longest = largest(ranks.map((rank) => rank.wall));
  const rankName = (rank) => `rank ${rank.number} on ${data.processes[rank.process].host}${rank === ranks[slowest] ? " (slowest)" : ""}`;
  const select = element("select", { id: "rank", ariaLabel: "Rank", oninput: () => chooseRank(select.value) },
    option("", "All ranks"), ranks.map((rank, i) => option(i, rankName(rank))));
  const toggle = (rank) => chooseRank(state.rank === rank ? "" : ranks.indexOf(rank));
  const name = (rank) => [link(rankName(rank), () => toggle(rank)), rank.state ? element("p.warning", {}, rank.state) : null];
  const split = (rank) => stack(data.breakdown.slices.map((slice, i) => [slice.key, rank.parts[i]]), longest);
  const ratio = (title, key) => [title, (level) => percent(level[key])];
  const drawn = ranksToDraw();
  fill("ranks",
    element("div.toolbar", {}, element("h2", {}, "Ranks"), select),
    smallTable([["Rank", name], ["Split", split], secondsColumn("Useful", "useful"), secondsColumn("MPI", "mpi"),
      ["Wait [s]", (rank) => rank.wait]], drawn),
    drawn.length < ranks.length ? hint(`The slowest and the fastest of ${ranks.length} ranks. The list above has all.`) : null,
    element("h3", {}, "EFFICIENCY, BY THE POP METHOD"),
    element("div.levels", {}, smallTable([nameColumn("Level"), ratio("Parallel", "parallel"), ratio("Load balance", "balance"),
      ratio("Communication", "communication")], levels)));
  byId("ranks").querySelector("tbody").childNodes.forEach((row, i) => Object.assign(row, { rank: drawn[i] }));
  drawMpiCalls();
}
