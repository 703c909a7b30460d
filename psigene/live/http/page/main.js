// Connects the stream to the clock and the cards.

import { follow, listPoints } from "./api.js";
import { Board } from "./board.js";
import { Clock } from "./clock.js";
import { Store } from "./store.js";

const board = new Board();
const clock = new Clock();
let store;
let outdated = false;
let listing = false;

/** Bring the cards in line with the points, with one request at a time. */
async function showPoints() {
  if (listing || !outdated) return;
  const asker = store;
  [listing, outdated] = [true, false];
  try {
    const points = await listPoints();
    if (asker === store) {
      store.keep(points);
      board.show(points, store);
      store.sample();
    }
  } catch (error) {
    outdated = true; // the next message tries again
    throw error;
  } finally {
    listing = false;
  }
  showPoints();
}

follow({
  onOpen() {
    // What answers now may be another simulation.
    store = new Store();
    board.clear();
  },
  onChange(message) {
    store.apply(message);
    // A complete message comes first, and whenever objects have come or gone.
    outdated ||= message.complete;
    showPoints();
    clock.show(message.status);
    board.draw();
  },
  onLoss: () => clock.showLoss(),
});
