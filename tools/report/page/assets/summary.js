// The run as a whole: the breakdown, the findings, the serial code and the threads.

/** @param {Breakdown} whole */
function drawBreakdown(whole) {
  const rank = chosenRank();
  const { slices, wall, scope, efficiency, balance, limit, busy } = !rank ? whole : {
    slices: whole.slices.map((slice, i) => ({ ...slice, seconds: rank.parts[i] })),
    wall: rank.wall, scope: ` in rank ${rank.number}`, busy: rank.busy, efficiency: null, balance: null, limit: null,
  };
  const legend = slices.filter((slice) => slice.seconds > 0).map((slice) => legendEntry(slice.key, `${slice.label} `,
    element("b", {}, percent(slice.seconds / wall)), element("span.hint", {}, ` ${seconds(slice.seconds)} s`)));
  fill("breakdown",
    element("div", {},
      element("h2", {}, `Where the time went${scope}`),
      stack(slices.map((slice) => [slice.key, slice.seconds]), wall),
      element("div.legend", {}, legend),
      whole.ownCost ? hint(whole.ownCost) : null),
    element("div.figures", {},
      busy === null ? null : figure(busy.toFixed(1), "CPUs busy", "On average. A thread that spins while it waits counts"),
      efficiency === null ? null : figure(percent(efficiency), "Parallel efficiency", "The share of all threads' time that is useful work"),
      balance === null ? null : figure(percent(balance), "Load balance", "100% if all threads have equal work"),
      limit === null ? null : figure(`${limit.toFixed(1)}\u00d7`, "Speed-up limit", "What the serial part allows, against one thread")));
}

/** @param {Finding} finding */
function findingCard(finding) {
  const region = regionsById.get(finding.region ?? -1);
  return element("article.card.finding", {},
    element("div.saving", {},
      element("b", {}, finding.saving > 0 ? `${digits(finding.saving, 2, 0)} s` : "n/a"), element("span.hint", {}, "est. saving")),
    element("div", {},
      element("p.headline", {}, region ? link(finding.text, () => showRegion(region.id)) : finding.text),
      element("p", {}, finding.evidence),
      element("p", {}, element("b", {}, "Next: "), finding.next),
      finding.place ? element("p.place", {}, finding.place) : null));
}

function drawFindings() {
  if (data.findings.length > 0) fill("findings", data.findings.map(findingCard));
  else if (data.checks) fill("findings", element("p.card", {}, element("b", {}, "No findings. "), data.checks));
}

function drawGaps() {
  /** @type {Column<Gap>[]} */
  const columns = [nameColumn("Gap"), ...callColumns];
  if (data.gaps.some((gap) => gap.hottest)) columns.push(["Hottest", (gap) => element("span.text", {}, gap.hottest)]);
  if (data.gaps.length > 0) fill("gaps", element("h2", {}, "Serial code"), smallTable(columns, data.gaps));
}

function drawThreads() {
  if (data.threads.length < 2) return;
  /** @type {Column<Life>[]} */
  const columns = [nameColumn("Thread"), secondsColumn("Life", (one) => one.life), secondsColumn("Running", (one) => one.running),
    secondsColumn("Blocked", (one) => one.blocked), secondsColumn("Preempted", (one) => one.preempted)];
  fill("threads", element("h2", {}, "Threads"),
    smallTable(columns, data.threads.filter((thread) => !thread.idle)), data.idle ? hint(data.idle) : null);
}
