// The history of points that share a unit, drawn by uPlot.

import { themed, timeAxis, valueAxis, valueRange, wallDate } from "./axes.js";
import { create, fromTemplate, setText } from "./dom.js";
import { formatClock, formatDay, formatReading, levelsOf } from "./format.js";
import { Track } from "./history.js";

export const COLOURS = 6;

function line(point, colour) {
  const jumps = point.type !== "float" || point.slider;
  const stroke = themed(`--series-${colour}`);
  return {
    stroke,
    width: point.type === "bool" ? 1 : 1.4,
    points: { show: false },
    ...(jumps && { paths: uPlot.paths.stepped({ align: 1 }) }),
    ...(point.type === "bool" && { fill: () => `${stroke()}55` }),
  };
}

export class Chart {
  element = fromTemplate("chart");
  legend = fromTemplate("legend");
  #readout = this.element.querySelector(".readout");
  #plot = null;
  #track = null;

  constructor(points, colourOf, store) {
    Object.assign(this, { points, colourOf, store });
    this.element.ariaLabel = `History of ${points.map((point) => point.name).join(", ")}`;
    this.element.dataset.type = points[0].type;
    for (const point of points) {
      const entry = create("span", { className: "attribute" });
      entry.dataset.series = colourOf(point);
      setText(entry, point.attribute);
      this.legend.append(entry);
    }
  }

  get track() {
    return (this.#track ??= new Track(this.points, this.store));
  }

  measure() {
    this.size = { width: this.element.clientWidth, height: this.element.clientHeight };
  }

  draw() {
    const { width, height } = this.size;
    const { data } = this.track;
    if (!width || !data[0].length) return; // just filtered out, or not yet filled
    if (this.dated !== this.store.dated) this.#discardPlot();
    const plot = (this.#plot ??= this.#create());
    if (width !== plot.width || height !== plot.height) plot.setSize(this.size);
    plot.setData(data);
  }

  /** Give back the canvas and the history, which the server still has. */
  discard() {
    this.#discardPlot();
    this.#track = null;
  }

  #discardPlot() {
    this.#plot?.destroy();
    this.#plot = null;
  }

  #create() {
    const [first] = this.points;
    this.dated = this.store.dated;
    const options = {
      ...this.size,
      padding: [8, 28, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false } },
      hooks: { setCursor: [(plot) => this.#readOut(plot)] },
      tzDate: wallDate,
      scales: {
        x: { time: this.dated, range: () => this.track.range },
        y: { range: valueRange(first) },
      },
      axes: [timeAxis(this.dated), valueAxis(first)],
      series: [{}, ...this.points.map((point) => line(point, this.colourOf(point)))],
    };
    return new uPlot(options, this.track.data, this.element);
  }

  #readOut({ cursor: { idx, left }, data, over }) {
    const [time, ...values] = data.map((column) => column[idx]);
    this.#readout.hidden = time === undefined;
    if (time === undefined) return;
    const [from, to] = this.track.range;
    const readings = this.points.map((point, at) => {
      const value = levelsOf(point)?.[values[at]] ?? values[at];
      return `${point.attribute} ${formatReading(value, point.type)} ${point.unit ?? ""}`.trim();
    });
    const moment = `${formatClock(time, to - from < 60)} ${formatDay(time, this.dated)}`;
    setText(this.#readout, [moment, ...readings].join("\n"));
    this.#readout.dataset.side = left > over.clientWidth / 2 ? "left" : "right";
  }
}
