// The breakdown, the busy CPUs and the memory over the time of the run: a column for each step.

/** @param {Breakdown} breakdown */
function drawHistory({ slices, scope }) {
  const rank = chosenRank();
  const steps = rank?.history ?? data.history;
  if (steps.length === 0) return;
  const isJob = !rank?.history && (data.job?.ranks.length ?? 0) > 1;
  const end = steps[steps.length - 1][0];
  const mostCpus = Math.ceil(largest(steps.map((step) => step[1] ?? 0)) - 0.05) || 1;
  const mostBytes = largest(steps.map((step) => step[2] ?? 0));
  const line = readout("Point at a step, or move along with the arrow keys, for its figures. " +
    "How a step's idle time divides into imbalance and runtime overhead is an estimate.");

  /** @type {(colour: string, share: number) => HTMLElement} */
  const piece = (colour, share) => styled(element(`span.${colour}`), { height: `${100 * share}%` });
  /** @type {(value: number | null, most: number) => HTMLElement} */
  const level = (value, most) => (value === null ? piece("unknown", 1) : piece("level", value / most));
  const columns = steps.map(([until, cpus, bytes, ...perMille], i) => {
    const from = i === 0 ? 0 : steps[i - 1][0];
    const parts = slices.map((slice, j) => ({ ...slice, share: perMille[j] / 1000 })).filter((part) => part.share > 0);
    const text = `${seconds(from)} to ${seconds(until)} s: ${parts.map((part) => `${part.label} ${percent(part.share)}`).join(", ")}; ` +
      `${cpus === null ? "n/a" : cpus.toFixed(1)} CPUs busy; memory ${size(bytes)}`;
    const show = () => line.replaceChildren(text);
    return styled(element("div.step", { role: "img", ariaLabel: text, onfocus: show, onmouseenter: show },
      element("div.parts", {}, parts.map((part) => piece(part.key, part.share))),
      element("div", {}, level(cpus, mostCpus)),
      element("div", {}, level(bytes, mostBytes || 1))), { width: `${(100 * (until - from)) / end}%` });
  });
  const chart = element("div.steps", {}, columns);
  makeArrowList(chart, columns);

  /** @type {(title: string, top: string) => HTMLElement} */
  const scale = (title, top) => element("div", {}, element("b", {}, title), ` 0 to ${top}`);
  fill("history",
    element("h2", {}, `Over time${rank?.history ? ` in rank ${rank.number}` : scope}`),
    element("div.chart.hint", {},
      element("div.step", {}, scale("Breakdown", "100%"), scale(isJob ? "Busy CPUs, all ranks" : "Busy CPUs", `${mostCpus}`),
        scale(isJob ? "Memory, largest rank" : "Memory", size(mostBytes))),
      chart, element("span"),
      element("div.axis", {}, [0, 0.25, 0.5, 0.75, 1].map((share) => element("span", {}, `${digits(share * end, 3, 0)} s`)))),
    line);
}
