// What the stream has told so far.

import { secondsOf } from "./format.js";

export class Store {
  values = new Map();
  /** For each overridden point, the priority of the write that holds it. */
  priorities = new Map();
  time = 0;
  dated = false;
  /** What turns a simulated time into the seconds of its date. */
  origin = 0;
  /** It changes whenever the past may have become another. */
  era = 0;
  /** The server's last word when a run has ended, after which it may be gone. */
  lastHistory = null;

  apply({ time, values, priorities, status, complete, history }) {
    if (complete) this.values.clear();
    for (const [name, value] of Object.entries(values)) this.values.set(name, value);
    this.priorities = new Map(Object.entries(priorities));
    const origin = Math.round(secondsOf(status) - time);
    if (complete || history || time < this.time || origin !== this.origin) this.era++;
    Object.assign(this, { time, origin, dated: Boolean(status.date), lastHistory: history });
  }
}
