// One object: its readings, its charts and its controls.

import { COLOURS, Chart } from "./chart.js";
import { Control } from "./control.js";
import { fromTemplate, setText } from "./dom.js";
import { formatReading, levelsOf } from "./format.js";

// Points without a unit may have nothing in common, so they share no axis.
const axisOf = (point) => (point.unit && !levelsOf(point) ? `unit ${point.unit}` : `point ${point.name}`);

/** The points of each chart, which has no more lines than there are colours. */
function groupsOf(points) {
  const sharing = [...Map.groupBy(points, axisOf).values()];
  return sharing.flatMap((all) => [...Map.groupBy(all, (_, at) => Math.floor(at / COLOURS)).values()]);
}

class Reading {
  element = fromTemplate("reading");

  constructor(point, store) {
    Object.assign(this, { point, store });
    setText(this.element.querySelector(".attribute"), point.attribute);
    setText(this.element.querySelector(".unit"), point.unit ?? "");
  }

  draw() {
    const { name, type } = this.point;
    const value = this.store.values.get(name);
    setText(this.element.querySelector(".value"), formatReading(value, type));
    this.element.classList.toggle("on", value === true);
  }
}

/** Two cards with the same key look and act alike. */
export const keyOf = (points) =>
  JSON.stringify(points.map(({ value, overridden, priority, ...lasting }) => lasting));

export class Card {
  element = fromTemplate("card");

  constructor(object, points, store) {
    setText(this.element.querySelector("h2"), object);
    this.element.ariaLabel = object;
    this.key = keyOf(points);
    this.keywords = [object, ...points.flatMap(({ name, attribute }) => [name, attribute])].join("\n").toLowerCase();

    const groups = groupsOf(points.filter((point) => point.shown && (point.type !== "str" || point.choices)));
    const charted = groups.flat();
    const colourOf = (point) => charted.indexOf(point) % COLOURS;
    this.charts = groups.map((group) => new Chart(group, colourOf, store));
    const readings = points.filter((each) => !each.slider).map((each) => new Reading(each, store));
    const controls = points.filter((each) => each.slider).map((each) => new Control(each, store));
    this.rows = [...readings, ...controls];
    for (const { point, element } of this.rows) {
      if (charted.includes(point)) element.dataset.series = colourOf(point);
    }
    // Up to two charts lie close enough to the readings for the colours to tell them apart.
    const charts = this.charts.flatMap(({ legend, element }) => (groups.length > 2 ? [legend, element] : element));
    this.element.append(...readings.map((each) => each.element), ...charts, ...controls.map((each) => each.element));
    // Until it has been in view, a card takes up a guess. A poor one makes scrolling jump.
    const height = 1.5 + 1.7 * readings.length + 7 * this.charts.length + 3 * controls.length;
    this.element.style.containIntrinsicHeight = `auto ${height}rem`;
  }

  measure() {
    for (const chart of this.charts) chart.measure();
  }

  draw() {
    for (const part of [...this.rows, ...this.charts]) part.draw();
  }

  discardCharts() {
    for (const chart of this.charts) chart.discard();
  }
}
