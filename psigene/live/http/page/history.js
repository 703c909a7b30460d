// The past that charts show: the server's history, carried on by the stream.

import { history } from "./api.js";

const SAMPLES = 600; // that the server is asked for
const MOST_SAMPLES = 2500; // more than the server has
const WIDEST_GAP = 0.01; // of a chart's width
const NARROWEST = 1e-12; // of the time at which a chart begins
const NAMES_AT_ONCE = 60; // A proxy refuses a long URL.
const REST_MS = 300;

function plotted(value, { choices }) {
  if (value === null || value === undefined) return null;
  if (!choices) return Number(value);
  return choices.includes(value) ? choices.indexOf(value) : null;
}

/** The past of some points. Its `data` has the times, and then the values of each. */
export class Track {
  #era;
  #span;

  constructor(points, store) {
    const names = points.map((point) => point.name);
    Object.assign(this, { points, names, store, data: [[], ...names.map(() => [])] });
  }

  /** The first and the last time to show. */
  get range() {
    const [times] = this.data;
    const [from, to] = [Math.max(times[0], times.at(-1) - this.#span), times.at(-1)];
    // A date has too many digits for ticks that are nanoseconds apart.
    return from < to ? [from, Math.max(to, from * (1 + NARROWEST))] : [to, to + 60];
  }

  needsFilling(span) {
    const isCurrent = this.#era === this.store.era && this.#span === span;
    // A card outlives its points until they have been listed anew.
    return !isCurrent && this.names.every((name) => this.store.values.has(name));
  }

  /** Take `answer`, which the server gave in `era` for `span`. */
  fill({ times, values }, era, span) {
    const columns = this.points.map((point) => times.map((_, at) => plotted(values[point.name]?.[at], point)));
    this.data = [times.map((time) => this.store.origin + time), ...columns];
    [this.#era, this.#span] = [era, span];
  }

  /** Add the newest values, unless a line to them would hide what the server knows. */
  extend() {
    const { origin, time, values } = this.store;
    const [times, ...columns] = this.data;
    const gap = origin + time - times.at(-1);
    const [from, to] = this.range;
    if (gap > WIDEST_GAP * (to - from) || times.length > MOST_SAMPLES) this.#era = null;
    if (this.#era !== this.store.era || gap < 0) return;
    if (gap > 0) times.push(origin + time);
    this.points.forEach((point, at) => (columns[at][times.length - 1] = plotted(values.get(point.name), point)));
  }
}

/** Fills the tracks that are out of date, with one request at a time. */
export class Filler {
  #isBusy = false;

  constructor(store, onFilled) {
    Object.assign(this, { store, onFilled });
  }

  async refresh(tracks, span) {
    const { era, time, lastHistory } = this.store;
    const outdated = tracks.filter((track) => track.needsFilling(span));
    if (lastHistory) return outdated.forEach((track) => track.fill(lastHistory, era, span));
    if (this.#isBusy || !outdated.length) return;
    this.#isBusy = true;
    try {
      for (const batch of batches(outdated)) {
        const names = batch.flatMap((track) => track.names);
        const answer = await history(names, Math.max(time - span, 0), SAMPLES);
        for (const track of batch) track.fill(answer, era, span);
      }
      this.onFilled();
      await new Promise((resolve) => setTimeout(resolve, REST_MS));
      this.onFilled(); // Others may have become outdated meanwhile.
    } catch {
      // The clock tells of a lost connection, and the next message tries again.
    } finally {
      this.#isBusy = false;
    }
  }
}

function batches(tracks) {
  let names = 0;
  return Map.groupBy(tracks, (track) => Math.floor((names += track.names.length) / NAMES_AT_ONCE)).values();
}
