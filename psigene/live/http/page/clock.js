// Simulated time, its controls, and whether the simulation keeps its pace.

import { pause, resume, setSpeed } from "./api.js";
import { byId, reportIn, setText } from "./dom.js";
import { formatClock, formatDay, formatExact, formatReading, secondsOf } from "./format.js";

const STATES = {
  running: "Running",
  synced: "In sync",
  paused: "Paused",
  lagging: "Lagging",
  lost: "Connection lost, reconnecting",
};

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

export class Clock {
  #status = {};

  constructor() {
    const send = (request) => reportIn(byId("clock-refusal"), request);
    byId("pause").onclick = () => send(this.#status.paused ? resume() : pause());
    byId("speed").onchange = () => send(setSpeed(JSON.parse(byId("speed").value)));
  }

  show(status) {
    const now = secondsOf(status);
    setText(byId("time"), formatClock(now));
    setText(byId("date"), formatDay(now, status.date));
    setText(byId("pause"), status.paused ? "Resume" : "Pause");
    if (status.speed !== this.#status.speed) this.#showSpeed(status.speed);
    const state = stateOf(status);
    this.#showState(state, lagOf(status, state));
    this.#status = status;
  }

  showLoss() {
    this.#showState("lost", "");
    this.#status = {};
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
    byId("pace").dataset.state = state;
    setText(byId("state"), STATES[state]);
    setText(byId("lag"), lag);
    byId("pause").disabled = byId("speed").disabled = state === "lost";
  }
}
