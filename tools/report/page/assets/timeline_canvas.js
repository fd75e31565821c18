// Paints the part of a trace that is in view. Spans narrower than a pixel share it by their lengths.

/**
 * The spans of one thread at one depth, in order.
 * @typedef {object} Lane
 * @property {string} track Its thread's name.
 * @property {number} process
 * @property {boolean} isFirst Of its thread's lanes.
 * @property {number} y
 * @property {Float64Array} starts
 * @property {Float64Array} ends
 * @property {Uint32Array} codes 128 times the label. An open span adds 1. One that stands for many short ones adds 2,
 *   and the percentage of it that they cover.
 */

/** @param {number} code */
const labelIn = (code) => code >> 7;
/** Null unless it is a merged span. @param {number} code */
const coverIn = (code) => (code % 128 < 2 ? null : ((code % 128) - 2) / 100);

const LANE_PX = 16;
const AXIS_PX = 20;

/** @param {Timeline} timeline */
function layOutLanes({ tracks }) {
  const TRACK_GAP_PX = 5;
  /** @type {Lane[]} */
  const lanes = [];
  let y = AXIS_PX;
  for (const { name, process, lanes: stored } of tracks) {
    const track = data.processes.length > 1 ? `${data.processes[process].name}, ${name}` : name;
    for (const [depth, numbers] of (stored.length > 0 ? stored : [[]]).entries()) {
      const length = numbers.length / 3;
      const [starts, ends, codes] = [new Float64Array(length), new Float64Array(length), new Uint32Array(length)];
      for (let i = 0, time = 0; i < length; i++) {
        starts[i] = time += numbers[3 * i];
        ends[i] = time += numbers[3 * i + 1];
        codes[i] = numbers[3 * i + 2];
      }
      lanes.push({ track, process, isFirst: depth === 0, y, starts, ends, codes });
      y += LANE_PX;
    }
    y += TRACK_GAP_PX;
  }
  return lanes;
}

/** The index of the lane's first span that ends after that time, or its length. @type {(lane: Lane, time: number) => number} */
function firstSpanAfter({ ends }, time) {
  let [low, high] = [0, ends.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ends[middle] > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The colours that page.css gives a class. @param {string} name */
function coloursOf(name) {
  const probe = document.body.appendChild(element(`span.${name}`));
  const { backgroundColor, color } = getComputedStyle(probe);
  probe.remove();
  return { fill: backgroundColor, text: color, channels: (backgroundColor.match(/[\d.]+/g) ?? []).map(Number) };
}

class TimelineCanvas {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.lanes = layOutLanes(timeline);
    this.node = document.createElement("canvas");
    this.context = /** @type {CanvasRenderingContext2D} */ (this.node.getContext("2d"));
    // The times in view, and how far the lanes are scrolled.
    this.from = 0;
    this.to = Math.max(1, timeline.end);
    this.top = 0;
    this.colours = this.readColours();
  }

  readColours() {
    const names = new Set(this.timeline.labels.map((label) => label.colour));
    const byName = Object.fromEntries([...names].map((name) => [name, coloursOf(name)]));
    return { card: coloursOf("card"), rule: coloursOf("life"), labels: this.timeline.labels.map((label) => byName[label.colour]) };
  }

  /** The width of the threads' names, left of the spans. */
  get gutter() { return Math.min(data.processes.length > 1 ? 170 : 120, Math.round(this.node.clientWidth / 3)); }
  get nanosecondsPerPixel() { return (this.to - this.from) / (this.node.clientWidth - this.gutter); }
  /** @param {number} x */
  timeAt(x) { return this.from + (x - this.gutter) * this.nanosecondsPerPixel; }
  /** @param {number} y */
  laneAt(y) { return y < AXIS_PX ? -1 : this.lanes.findIndex((lane) => y + this.top >= lane.y && y + this.top < lane.y + LANE_PX); }

  /** @param {Lane} lane */
  paintSpans(lane) {
    const { context, gutter, from, to } = this;
    const [width, y, scale] = [this.node.clientWidth - gutter, lane.y - this.top, 1 / this.nanosecondsPerPixel];
    const mixed = new Float32Array(4 * (width + 2)); // For each pixel: red, green, blue, and how much is covered.
    for (let i = firstSpanAfter(lane, from); i < lane.starts.length && lane.starts[i] < to; i++) {
      const left = Math.max(0, (lane.starts[i] - from) * scale);
      const right = Math.min(width, (lane.ends[i] - from) * scale);
      const colours = this.colours.labels[labelIn(lane.codes[i])];
      const cover = coverIn(lane.codes[i]);
      if (right - left < 2 || cover !== null) {
        for (let x = Math.floor(left); x < right; x++) {
          const covered = (Math.min(right, x + 1) - Math.max(left, x)) * (cover ?? 1);
          for (let channel = 0; channel < 3; channel++) mixed[4 * x + channel] += covered * colours.channels[channel];
          mixed[4 * x + 3] += covered;
        }
        continue;
      }
      context.fillStyle = colours.fill;
      context.fillRect(gutter + left, y, right - left - (right - left > 6 ? 0.5 : 0), LANE_PX - 1);
      context.fillStyle = colours.text;
      this.paintText(this.timeline.labels[labelIn(lane.codes[i])].name, gutter + left + 3, y, right - left - 6);
    }
    for (let x = 0; x < width; x++) {
      const [red, green, blue, covered] = mixed.subarray(4 * x, 4 * x + 4);
      if (covered === 0) continue;
      context.fillStyle = `rgb(${red / covered} ${green / covered} ${blue / covered} / ${covered})`;
      context.fillRect(gutter + x, y, 1, LANE_PX - 1);
    }
  }

  /** @type {(text: string, x: number, y: number, width: number) => void} */
  paintText(text, x, y, width) {
    const LETTER_PX = 6;
    const letters = Math.floor(width / LETTER_PX);
    if (letters >= 4) this.context.fillText(text.length <= letters ? text : `${text.slice(0, letters - 1)}\u2026`, x, y + 11.5, width);
  }

  paintAxis() {
    const LEAST_TICK_PX = 110;
    const { context, gutter } = this;
    const rough = LEAST_TICK_PX * this.nanosecondsPerPixel;
    const power = 10 ** Math.max(0, Math.floor(Math.log10(rough)));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
    const decimals = clamp(9 - Math.floor(Math.log10(step)), 0, 9);
    context.fillStyle = this.colours.card.fill;
    context.fillRect(0, 0, this.node.clientWidth, AXIS_PX);
    context.fillStyle = this.colours.card.text;
    for (let tick = Math.ceil(this.from / step); tick * step < this.to; tick++) {
      const x = gutter + (tick * step - this.from) / this.nanosecondsPerPixel;
      context.fillRect(Math.round(x), 4, 1, AXIS_PX - 7);
      context.fillText(`${((tick * step) / 1e9).toFixed(decimals)} s`, x + 4, 13);
    }
  }

  /** @param {{lane: Lane, index: number} | null} marked The span to outline. */
  paint(marked) {
    const { context, node, gutter } = this;
    node.width = node.clientWidth * devicePixelRatio;
    node.height = node.clientHeight * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "11px system-ui, sans-serif";
    for (const lane of this.lanes) {
      const y = lane.y - this.top;
      if (y + LANE_PX < AXIS_PX || y > node.clientHeight) continue;
      this.paintSpans(lane);
      if (!lane.isFirst) continue;
      context.fillStyle = this.colours.rule.fill;
      context.fillRect(0, y - 3, node.clientWidth, 1);
      context.fillStyle = this.colours.card.text;
      this.paintText(lane.track, 0, y, gutter - 4);
    }
    if (marked && marked.lane.ends[marked.index] >= this.from) {
      const [left, right] = [marked.lane.starts, marked.lane.ends].map(
        (times) => gutter + clamp((times[marked.index] - this.from) / this.nanosecondsPerPixel, 0, node.clientWidth));
      context.strokeStyle = this.colours.card.text;
      context.lineWidth = 2;
      context.strokeRect(left, marked.lane.y - this.top, right - left, LANE_PX - 1);
    }
    this.paintAxis();
  }
}
