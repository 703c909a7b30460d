// Connects the stream to the clock and the cards.

import { listPoints } from "./api.js";
import { Board } from "./board.js";
import { Clock } from "./clock.js";
import { byId, reportIn } from "./dom.js";
import { download } from "./download.js";
import { remember } from "./settings.js";
import { Store } from "./store.js";
import { Stream } from "./stream.js";

remember(["filter", "span", "step-size"]);

const store = new Store();
const board = new Board(store);
const clock = new Clock();
let outdated = false;
let listing = false;

/** Bring the cards in line with the points, with one request at a time. */
async function showPoints() {
  if (listing || !outdated) return;
  [listing, outdated] = [true, false];
  const points = await listPoints().catch(() => null);
  listing = false;
  if (points) {
    board.show(points);
    showPoints();
  } else {
    outdated = true; // the next message tries again
  }
}

byId("download").onclick = () => reportIn(byId("header-refusal"), download(store));

new Stream({
  onChange(message) {
    store.apply(message);
    // A complete message comes first, and whenever objects have come or gone.
    outdated ||= message.complete;
    if (!message.ending) showPoints();
    clock.show(message);
    board.draw();
  },
  onSilence: () => clock.showTrouble("silent"),
  onLoss: () => clock.showTrouble("lost"),
});
