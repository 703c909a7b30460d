// The server's stream of changes.
//
// A browser allows six connections to a host, and a stream keeps one. So only the tab that
// made the latest claim has a stream, and it passes on to the others what it hears.

import { lacksToken } from "./api.js";

const RETRY_MS = 1000;
const SILENCE_MS = 3000; // The server sends something every second.
const TAKE_OVER_MS = 10_000;

export class Stream {
  #tabs = new BroadcastChannel(new URL(".", location).href);
  #source = null;
  #claim = 0;
  #silence;
  #takeOver;

  /** The `listener` has `onChange(message)`, `onSilence()` and `onLoss()`. */
  constructor(listener) {
    this.listener = listener;
    this.#tabs.onmessage = ({ data }) => this.#hear(data);
    addEventListener("pagehide", () => this.#resign());
    document.addEventListener("freeze", () => this.#resign());
    this.#expectNews();
    this.#lead();
  }

  /** A new stream begins with all values, which is what a new tab needs. */
  #lead() {
    const claim = Math.max(Date.now(), this.#claim + 1) + Math.random();
    this.#tell({ claim });
    this.#source = new EventSource("api/stream?history=true");
    this.#source.onmessage = ({ data }) => this.#tell({ claim, data });
    this.#source.onerror = async () => {
      // EventSource would retry by itself, but gives up for good after an error status.
      this.#close();
      this.#tell({ claim, isLost: true });
      this.#leadAfter(RETRY_MS);
      if (await lacksToken()) location.reload();
    };
  }

  #resign() {
    if (this.#source) this.#tabs.postMessage({ claim: this.#claim, isVacant: true });
    this.#close();
  }

  #tell(news) {
    this.#tabs.postMessage(news);
    this.#hear(news);
  }

  #hear({ claim, data, isLost, isVacant }) {
    if (claim < this.#claim) return;
    this.#leadAfter(isVacant ? 0 : TAKE_OVER_MS);
    if (claim > this.#claim) {
      this.#claim = claim;
      this.#close();
      if (data) this.#lead(); // This tab has missed how that stream began.
    } else if (data) {
      this.#expectNews();
      this.listener.onChange(JSON.parse(data));
    } else if (isLost) {
      clearTimeout(this.#silence);
      this.listener.onLoss();
    }
  }

  #close() {
    this.#source?.close();
    this.#source = null;
  }

  #leadAfter(delay) {
    clearTimeout(this.#takeOver);
    this.#takeOver = setTimeout(() => this.#lead(), delay);
  }

  #expectNews() {
    clearTimeout(this.#silence);
    this.#silence = setTimeout(this.listener.onSilence, SILENCE_MS);
  }
}
