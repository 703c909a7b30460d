// Simulated time, its controls, and the state of the run.

import { advance, pause, resume, setSpeed } from "./api.js";
import { byId, reportIn, setText } from "./dom.js";
import { formatClock, formatDay, formatExact, formatReading, secondsOf } from "./format.js";

const LIVE = { running: "Running", synced: "In sync", paused: "Paused", lagging: "Lagging" };
const TROUBLES = { lost: "Connection lost, reconnecting", silent: "Not responding" };
const ENDINGS = { finished: "Run finished", stopped: "Run stopped", failed: "Run failed" };
const STATES = { ...LIVE, ...TROUBLES, ...ENDINGS };

function stateOf({ paused, speed, in_sync }) {
  if (paused) return "paused";
  if (speed === null) return "running";
  return in_sync ? "synced" : "lagging";
}

function lagOf({ lag, missed_deadlines: missed }, state) {
  const behind = state === "lagging" && `${formatReading(lag, "float")} s behind`;
  const deadlines = missed && `${formatExact(missed)} missed ${missed === 1 ? "deadline" : "deadlines"}`;
  return [behind, deadlines].filter(Boolean).join(", ");
}

/** A model of milliseconds needs them, and at full speed they are a blur. */
const needsFraction = ({ time, paused, speed }) => time < 60 && (paused || (speed ?? 1) < 1);

export class Clock {
  #status = {};
  #state;

  constructor() {
    const send = (request) => reportIn(byId("header-refusal"), request);
    byId("pause").onclick = () => send(this.#status.paused ? resume() : pause());
    byId("step").onclick = () => send(advance(byId("step-size").value));
    byId("speed").onchange = () => {
      send(setSpeed(JSON.parse(byId("speed").value)));
      this.#showSpeed(this.#status.speed); // until the stream confirms the new one
    };
  }

  show({ status, ending }) {
    const now = secondsOf(status);
    setText(byId("time"), formatClock(now, needsFraction(status)));
    setText(byId("date"), formatDay(now, status.date));
    setText(byId("pause"), status.paused ? "Resume" : "Pause");
    setText(byId("failure"), ending?.message ? `The model raised ${ending.message}` : "");
    if (status.speed !== this.#status.speed) this.#showSpeed(status.speed);
    const state = ending?.reason ?? stateOf(status);
    this.#showState(state, lagOf(status, state));
    this.#status = status;
  }

  /** Once the run has ended, a server that is gone is no news. */
  showTrouble(state) {
    if (!(this.#state in ENDINGS)) this.#showState(state, "");
  }

  #showSpeed(speed) {
    const select = byId("speed");
    const value = JSON.stringify(speed);
    if (![...select.options].some((option) => option.value === value)) {
      Object.assign(byId("other-speed"), { value, text: `${formatExact(speed)}×`, hidden: false });
    }
    select.value = value;
  }

  #showState(state, lag) {
    setText(byId("lag"), lag);
    if (state === this.#state) return;
    this.#state = byId("pace").dataset.state = state;
    setText(byId("state"), STATES[state]);
    byId("run").disabled = byId("cards").disabled = !(state in LIVE);
    byId("stepping").disabled = state !== "paused";
  }
}
