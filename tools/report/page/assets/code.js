// The chosen region's code: its source, its hot spots and its flame graph.

/** @typedef {{depth: number, name: string, look: string, cpu: number, samples?: number, start: number, filled: number, caller: Box | null}} Box */

/** @param {number} share */
const estimate = (share) => (share < 0.005 ? "<1%" : `~${Math.round(100 * share)}%`);

/** Each line has its share of the region's samples in work, with all that it calls. @param {Excerpt} excerpt */
function excerpt({ first, line: marked, lines, shares, edited }) {
  /** @param {number} share */
  const shareCell = (share) => styled(element("span.share", {}, share > 0 ? estimate(share) : ""), { backgroundSize: `${100 * share}% 100%` });
  const drawn = lines.map((text, i) => element(first + i === marked ? "div.here" : "div", {},
    shares.length > 0 ? shareCell(shares[i]) : null, element("span.number", {}, `${first + i}`), text));
  return [element(shares.length > 0 ? "pre.shared" : "pre", {}, drawn),
    edited ? element("p.hint.warning", {}, "The file has changed since the run, so its lines may have moved. Rebuild and run again.") : null];
}

/** @param {Region} region */
function sourceLines({ source, noSource }) {
  const content = source ? excerpt(source) : noSource ? [hint(noSource)] : null;
  return content && [element("h3", {}, "SOURCE"), ...content];
}

/** Gives each box of the flame graph its start in seconds, and its caller. @param {Region} region */
function layOutFlame({ name, cpu = 0, flame = [] }) {
  /** @type {Box[]} */
  const callers = [{ depth: 0, name, look: "region", cpu, start: 0, filled: 0, caller: null }];
  return [callers[0], ...flame.map(([depth, callee, look, own, samples]) => {
    const caller = callers[depth];
    callers[depth + 1] = { depth: depth + 1, name: callee, look, cpu: own, samples, start: caller.start + caller.filled, filled: 0, caller };
    caller.filled += own;
    return callers[depth + 1];
  })];
}

/** @type {(box: Box | null, outer: Box) => boolean} */
const isInside = (box, outer) => box !== null && (box === outer || isInside(box.caller, outer));

/** @param {Region} region */
function flameGraph(region) {
  const ROW_PX = 20;
  const boxes = layOutFlame(region);
  const graph = element("div.flame");
  const line = readout("Width is CPU time, and callees hang below their callers. Choose a box to zoom in, and the top one to zoom out.");
  /** @param {Box} box */
  const describe = (box) => `${box.name}: ${estimate(box.cpu / boxes[0].cpu)} of the region's CPU time, ~${seconds(box.cpu)} s` +
    (box.samples === undefined ? "" : `, ${box.samples} samples`);
  /** @param {Box} focus */
  const zoomTo = (focus) => {
    const shown = boxes.filter((box) => isInside(box, focus) || isInside(focus, box));
    const buttons = shown.map((box) => {
      const show = () => line.replaceChildren(describe(box));
      const onclick = () => zoomTo(box).focus();
      const [left, width] = box.depth > focus.depth ? [(box.start - focus.start) / focus.cpu, box.cpu / focus.cpu] : [0, 1];
      return styled(element(`button.${box.look}`, { type: "button", title: describe(box), onclick, onfocus: show, onmouseenter: show }, box.name),
        { left: `${100 * left}%`, width: `${100 * width}%`, top: `${ROW_PX * box.depth}px` });
    });
    graph.replaceChildren(...buttons);
    graph.style.height = `${ROW_PX * (1 + largest(shown.map((box) => box.depth)))}px`;
    makeArrowList(graph, buttons);
    return buttons[shown.indexOf(focus)];
  };
  zoomTo(boxes[0]);
  return [element("div.scroll", {}, graph), line];
}

/** @type {(region: Region, scope: string) => void} */
function drawSamples(region, scope) {
  const { samples, hot, hotSource = [] } = region;
  byId("samples").hidden = samples === undefined;
  if (samples === undefined) return;
  const title = element("h2", {}, `Hot spots in ${region.name}`, element("span.kind", {}, `estimated from ${samples} samples of work${scope}`));
  /** @type {Column<HotSpot>[]} */
  const columns = [nameColumn("Function"), ["Work", (spot) => estimate(spot.share)], ["Samples", (spot) => `${spot.samples}`],
    ["Hottest line", (spot) => element("span.text", {}, spot.where)], ["Loop", (spot) => element("span.text", {}, spot.loop)]];
  const lines = hotSource.map((source) => element("div", {}, element("p.place", {}, source.file ?? ""), excerpt(source)));
  if (!hot) fill("samples", title, hint("That is too few to say where its time goes."));
  else {
    fill("samples", title, element("h3", {}, "FLAME GRAPH"), flameGraph(region), element("h3", {}, "FUNCTIONS"), smallTable(columns, hot),
      lines.length > 0 ? [element("h3", {}, "HOT LINES, EACH WITH WHAT IT CALLS"), lines] : null);
  }
}
