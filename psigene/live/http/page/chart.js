// The history of points that share a unit, drawn by uPlot.

import { fromTemplate } from "./dom.js";
import { DAY, formatTick } from "./format.js";

export const COLOURS = 6;
const FONT = "11px system-ui, sans-serif";
// From which distance between ticks, in seconds, each format is used.
const TIME_FORMATS = [
  [365 * DAY, "{YYYY}"],
  [DAY, "{D} {MMM}"],
  [60, "{HH}:{mm}"],
  [1, "{HH}:{mm}:{ss}"],
  [0.001, "{ss}.{fff} s"],
];
const SPANS = [
  [DAY, "d"],
  [3600, "h"],
  [60, "min"],
  [1, "s"],
];

const themed = (name) => () => getComputedStyle(document.body).getPropertyValue(name);

function axis(options) {
  const grid = { stroke: themed("--grid"), width: 1 };
  return { font: FONT, stroke: themed("--muted"), grid, ticks: { show: false }, ...options };
}

function timeAxis(dated) {
  const elapsed = (_, ticks, _index, _space, distance) =>
    ticks.map((tick) => {
      const [length, unit] = SPANS.find(([length]) => distance >= length) ?? SPANS.at(-1);
      return `${formatTick(tick / length)} ${unit}`;
    });
  return axis({ size: 22, space: 60, values: dated ? TIME_FORMATS : elapsed });
}

function valueAxis({ type, unit }) {
  const label = (tick) =>
    type === "bool" ? ["off", "on"][tick] : `${formatTick(tick)} ${unit ?? ""}`.trim();
  const widest = (labels) => Math.max(5, ...(labels ?? []).map((each) => each?.length ?? 0));
  return axis({
    space: 20,
    values: (_, ticks) => ticks.map(label),
    size: (_, labels) => 10 + 7 * widest(labels),
    ...(type === "bool" && { splits: [0, 1] }),
  });
}

function line(point, colour) {
  const jumps = point.type !== "float" || point.slider;
  return {
    stroke: themed(`--series-${colour}`),
    width: 1.4,
    points: { show: false },
    ...(jumps && { paths: uPlot.paths.stepped({ align: 1 }) }),
  };
}

export class Chart {
  element = fromTemplate("chart");
  #plot = null;

  constructor(points, colourOf, store) {
    Object.assign(this, { points, colourOf, store });
    this.data = [store.times, ...points.map((point) => store.series(point.name))];
    this.element.ariaLabel = `History of ${points.map((point) => point.name).join(", ")}`;
  }

  measure() {
    this.size = { width: this.element.clientWidth, height: this.element.clientHeight };
  }

  draw() {
    const { width, height } = this.size;
    if (!width) return; // just filtered out
    const plot = (this.#plot ??= this.#create());
    if (width !== plot.width || height !== plot.height) plot.setSize(this.size);
    plot.setData(this.data);
  }

  /** Give back the canvas. The history stays in the store. */
  discard() {
    this.#plot?.destroy();
    this.#plot = null;
  }

  #create() {
    const [first] = this.points;
    const options = {
      ...this.size,
      padding: [8, 18, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
      scales: {
        x: { range: (_, from, to) => [from, to > from ? to : from + 1] },
        y: first.type === "bool" ? { range: [-0.1, 1.1] } : {},
      },
      axes: [timeAxis(this.store.dated), valueAxis(first)],
      series: [{}, ...this.points.map((point) => line(point, this.colourOf(point)))],
    };
    return new uPlot(options, this.data, this.element);
  }
}
