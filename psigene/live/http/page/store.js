// What the stream has told so far: the newest values, and a bounded history.

import { secondsOf } from "./format.js";

const MAX_SAMPLES = 2000;
const DROPPED_AT_ONCE = 50;

export class Store {
  values = new Map();
  overridden = new Set();
  times = [];
  dated = false;
  #series = new Map();
  #origin = 0;
  #time = Infinity;

  /** The history of a point, in step with `times`. It is kept from the first call on. */
  series(name) {
    if (!this.#series.has(name)) this.#series.set(name, this.times.map(() => null));
    return this.#series.get(name);
  }

  apply({ time, values, overridden, status, complete }) {
    if (complete) this.values.clear();
    for (const [name, value] of Object.entries(values)) this.values.set(name, value);
    this.overridden = new Set(overridden);
    if (time < this.#time) {
      // The first message, or the simulation was reset.
      this.#drop(Infinity);
      this.#origin = secondsOf(status) - status.time;
      this.dated = Boolean(status.date);
    }
    if (this.times.length >= MAX_SAMPLES) this.#drop(DROPPED_AT_ONCE);
    if (time !== this.#time) this.times.push(this.#origin + time);
    this.#time = time;
    this.sample();
  }

  /** Make the newest values the last sample of every history. */
  sample() {
    const last = this.times.length - 1;
    for (const [name, series] of this.#series) {
      const value = this.values.get(name) ?? null;
      series[last] = value === null ? null : Number(value);
    }
  }

  /** Forget the history of all points but these. */
  keep(points) {
    const names = new Set(points.map((point) => point.name));
    this.#series = new Map([...this.#series].filter(([name]) => names.has(name)));
  }

  #drop(count) {
    for (const column of [this.times, ...this.#series.values()]) column.splice(0, count);
  }
}
