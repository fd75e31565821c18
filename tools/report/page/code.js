"use strict";
// Draws the chosen region's code: its source, its hot spots and its flame graph. page.js follows this in one script.

const estimate = (share) => (share < 0.005 ? "<1%" : `~${Math.round(100 * share)}%`);

/** Each line has its share of the region's samples in work, with all that it calls. */
function excerpt({ first, line: marked, lines, shares, edited }) {
  const shareCell = (share) => styled(element("span.share", {}, share > 0 ? estimate(share) : ""),
    { backgroundSize: `${100 * share}% 100%` });
  const line = (text, i) => element(first + i === marked ? "div.here" : "div", {},
    shares.length > 0 ? shareCell(shares[i]) : null, element("span.number", {}, `${first + i}`), text);
  return [element(shares.length > 0 ? "pre.shared" : "pre", {}, lines.map(line)),
    edited ? element("p.hint.warning", {}, "The file has changed since the run.") : null];
}

function sourceLines({ source, place }) {
  if (!place) return null;
  return [element("h3", {}, "SOURCE"), ...(source ? excerpt(source) : [hint("The file was not at this path when the page was made.")])];
}

/** Gives each box of the flame graph its start in seconds, and its caller. */
function layOutFlame(region) {
  const root = { depth: 0, name: region.name, look: "region", cpu: region.cpu, start: 0, filled: 0, caller: null };
  const callers = [root];
  return [root, ...region.flame.map(([depth, name, look, cpu, samples]) => {
    const caller = callers[depth];
    const box = { depth: depth + 1, name, look, cpu, samples, start: caller.start + caller.filled, filled: 0, caller };
    caller.filled += cpu;
    callers[depth + 1] = box;
    return box;
  })];
}

function flameGraph(region) {
  const ROW_PX = 20;
  const boxes = layOutFlame(region);
  const graph = element("div.flame");
  const readout = hint("Width is CPU time, and callees hang below their callers. Choose a box to zoom in, and the top one to zoom out.");
  const isInside = (box, outer) => box !== null && (box === outer || isInside(box.caller, outer));
  const describe = (box) => `${box.name}: ${estimate(box.cpu / region.cpu)} of the region's CPU time, ~${seconds(box.cpu)} s` +
    (box.samples === undefined ? "" : `, ${box.samples} samples`);
  const zoomTo = (focus) => {
    const shown = boxes.filter((box) => isInside(box, focus) || isInside(focus, box));
    const button = (box) => {
      const show = () => { readout.textContent = describe(box); };
      const onclick = () => zoomTo(box).focus();
      const [left, width] = box.depth > focus.depth ? [(box.start - focus.start) / focus.cpu, box.cpu / focus.cpu] : [0, 1];
      return styled(element(`button.${box.look}`, { type: "button", title: describe(box), onclick, onfocus: show, onmouseenter: show }, box.name),
        { left: `${100 * left}%`, width: `${100 * width}%`, top: `${ROW_PX * box.depth}px` });
    };
    graph.replaceChildren(...shown.map(button));
    graph.style.height = `${ROW_PX * (1 + largest(shown.map((box) => box.depth)))}px`;
    return graph.children[shown.indexOf(focus)];
  };
  zoomTo(boxes[0]);
  return [element("div.scroll", {}, graph), readout];
}

function drawSamples(region) {
  byId("samples").hidden = region.samples === undefined;
  if (region.samples === undefined) return;
  const title = element("h2", {}, `Hot spots in ${region.name}`, element("span.kind", {}, `estimated from ${region.samples} samples of work`));
  if (!region.hot) return fill("samples", title, hint("That is too few to say where its time goes."));
  const text = (key) => (spot) => element("span.text", {}, spot[key]);
  const columns = [nameColumn("Function"), ["Work", (spot) => estimate(spot.share)], ["Samples", (spot) => `${spot.samples}`],
    ["Hottest line", text("where")], ["Loop", text("loop")]];
  const lines = region.hotSource.map((source) => element("div", {}, element("p.place", {}, source.file), excerpt(source)));
  fill("samples", title, element("h3", {}, "FLAME GRAPH"), flameGraph(region),
    element("h3", {}, "FUNCTIONS"), smallTable(columns, region.hot),
    lines.length > 0 ? [element("h3", {}, "HOT LINES, EACH WITH WHAT IT CALLS"), lines] : null);
}

