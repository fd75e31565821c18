// The timeline of a traced run: zooming, moving, and telling what a span is.

class TimelineView {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    const MOST_HEIGHT_PX = 420;
    this.timeline = timeline;
    this.canvas = new TimelineCanvas(timeline);
    /** @type {{lane: Lane, index: number} | null} */
    this.marked = null;
    this.line = readout("Point at a span, or move with the arrow keys, to see what it is.");
    this.range = element("span.hint.range");

    const { lanes, node } = this.canvas;
    const height = lanes[lanes.length - 1].y + LANE_PX + 2;
    Object.assign(styled(node, { height: `${Math.min(height, MOST_HEIGHT_PX)}px` }), { tabIndex: 0, role: "application", ariaLabel: "Timeline" });
    this.scroller = element("div.scroll", { tabIndex: -1, onscroll: () => this.paint() }, styled(element("div", {}, node), { height: `${height}px` }));
    this.listenToPointer();
    this.listenToKeys();
  }

  paint() {
    const { canvas } = this;
    canvas.top = this.scroller.scrollTop;
    canvas.paint(this.marked);
    this.range.textContent = `${duration((canvas.to - canvas.from) / 1e9)} from ${seconds(canvas.from / 1e9)} s`;
  }

  /** @type {(from: number, length: number) => void} */
  show(from, length) {
    const SHORTEST_NS = 50;
    const { canvas, timeline } = this;
    const kept = clamp(length, SHORTEST_NS, timeline.end);
    canvas.from = clamp(from + (length - kept) / 2, 0, timeline.end - kept);
    canvas.to = canvas.from + kept;
    this.paint();
  }

  /** The time that stays in place: by default the marked span's, if that is in view. @type {(factor: number, time?: number) => void} */
  zoom(factor, time = this.cursorTime()) {
    const { from, to } = this.canvas;
    this.show(time - (time - from) / factor, (to - from) / factor);
  }

  /** @param {number} share Of the width. */
  pan(share) {
    const { from, to } = this.canvas;
    this.show(from + share * (to - from), to - from);
  }

  cursorTime() {
    const { from, to } = this.canvas;
    const [start, end] = this.marked ? [this.marked.lane.starts[this.marked.index], this.marked.lane.ends[this.marked.index]] : [from, to];
    return end < from || start > to ? (from + to) / 2 : (Math.max(start, from) + Math.min(end, to)) / 2;
  }

  /** @type {(lane: Lane, index: number) => void} */
  mark(lane, index) {
    if (this.marked?.lane === lane && this.marked.index === index) return;
    this.marked = { lane, index };
    const code = lane.codes[index];
    const { name } = this.timeline.labels[labelIn(code)];
    const length = duration((lane.ends[index] - lane.starts[index]) / 1e9);
    const what = coverIn(code) !== null ? `short spans such as ${name}, in ${Math.round(100 * Number(coverIn(code)))}% of`
      : code % 2 === 1 ? `${name}, open after` : `${name},`;
    this.line.textContent = `${lane.track}: ${what} ${length}, from ${(lane.starts[index] / 1e9).toFixed(6)} s`;
    this.paint();
  }

  /** Marks a span, and brings it into view. @type {(lane: Lane, index: number) => void} */
  goTo(lane, index) {
    const { from, to, node } = this.canvas;
    this.scroller.scrollTop = clamp(this.scroller.scrollTop, lane.y + LANE_PX - node.clientHeight, lane.y - AXIS_PX);
    if (lane.ends[index] <= from || lane.starts[index] >= to) this.show(lane.starts[index] - (to - from) / 4, to - from);
    this.mark(lane, index);
  }

  /** @type {(laneSteps: number, spanSteps: number) => void} */
  move(laneSteps, spanSteps) {
    const lanes = this.canvas.lanes.filter((lane) => lane.ends.length > 0);
    if (lanes.length === 0) return;
    const lane = lanes[this.marked ? clamp(lanes.indexOf(this.marked.lane) + laneSteps, 0, lanes.length - 1) : 0];
    const index = lane === this.marked?.lane ? this.marked.index + spanSteps : firstSpanAfter(lane, this.cursorTime());
    this.goTo(lane, clamp(index, 0, lane.ends.length - 1));
  }

  fitMarked() {
    if (!this.marked) return;
    const { lane, index } = this.marked;
    const length = lane.ends[index] - lane.starts[index];
    this.show(lane.starts[index] - length / 10, length * 1.2);
  }

  showMarkedRegion() {
    const region = this.marked && this.timeline.labels[labelIn(this.marked.lane.codes[this.marked.index])].region;
    if (region !== null && regionsById.has(region)) showRegion(region);
  }

  listenToKeys() {
    onKeys(this.canvas.node, {
      ArrowUp: () => this.move(-1, 0), ArrowDown: () => this.move(1, 0),
      ArrowLeft: () => this.move(0, -1), ArrowRight: () => this.move(0, 1),
      Home: () => this.move(0, -Infinity), End: () => this.move(0, Infinity),
      "Shift+ArrowLeft": () => this.pan(-0.25), "Shift+ArrowRight": () => this.pan(0.25),
      "+": () => this.zoom(2), "=": () => this.zoom(2), "-": () => this.zoom(0.5), 0: () => this.show(0, this.timeline.end),
      f: () => this.fitMarked(), Enter: () => this.showMarkedRegion(),
    });
  }

  listenToPointer() {
    const { canvas } = this;
    canvas.node.onpointerdown = (event) => canvas.node.setPointerCapture(event.pointerId);
    canvas.node.onpointermove = (event) => {
      if (event.buttons === 1) return this.show(canvas.from - event.movementX * canvas.nanosecondsPerPixel, canvas.to - canvas.from);
      const lane = canvas.lanes[canvas.laneAt(event.offsetY)];
      if (!lane || event.offsetX < canvas.gutter) return undefined;
      const index = firstSpanAfter(lane, canvas.timeAt(event.offsetX));
      return lane.starts[index] <= canvas.timeAt(event.offsetX + 1) ? this.mark(lane, index) : undefined;
    };
    canvas.node.ondblclick = () => this.fitMarked();
    canvas.node.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(2 ** clamp(-event.deltaY / 100, -1, 1), canvas.timeAt(Math.max(event.offsetX, canvas.gutter)));
    }, { passive: false });
  }
}

/** @param {Timeline} timeline */
function drawTimeline(timeline) {
  const view = new TimelineView(timeline);
  /** @type {(text: string, onclick: () => void) => HTMLElement} */
  const button = (text, onclick) => element("button", { type: "button", onclick }, text);
  const legends = { work_s: "Parallel region", marker: "Marker", task: "Task", runtime_s: "Team start", imbalance_s: "Barrier",
    lock_s: "Lock", blocked_s: "Condition", mpi_s: "MPI" };
  const used = new Set();
  for (const { codes } of view.canvas.lanes) for (const code of codes) used.add(timeline.labels[labelIn(code)].colour);
  fill("timeline",
    element("div.toolbar", {}, element("h2", {}, "Timeline"), view.range, button("Zoom in", () => view.zoom(2)),
      button("Zoom out", () => view.zoom(0.5)), button("Whole run", () => view.show(0, timeline.end))),
    view.scroller, view.line,
    element("div.legend.hint", {}, Object.entries(legends).filter(([colour]) => used.has(colour))
      .map(([colour, text]) => legendEntry(colour, text))),
    hint("Each span hangs below the one that it is in. Drag to move, Ctrl+wheel to zoom, double-click to fit a span. " +
      "Keys: arrows, Shift+arrows, + and -, F to fit, 0 for all, Enter for the region."),
    element(timeline.isWhole ? "p.hint" : "p.hint.warning", {}, timeline.text));
  view.paint();
  new ResizeObserver(() => view.paint()).observe(view.scroller);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    view.canvas.colours = view.canvas.readColours();
    view.paint();
  });
  addView(["rank"], () => {
    const lane = view.canvas.lanes.find((one) => one.process === chosenRank()?.process);
    if (lane) view.scroller.scrollTop = lane.y - AXIS_PX;
  });
}
