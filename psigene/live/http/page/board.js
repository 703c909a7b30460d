// All the cards. Only those in view have charts and are kept up to date.

import { Card, keyOf } from "./card.js";
import { byId, setText } from "./dom.js";
import { Filler } from "./history.js";

export class Board {
  #cards = new Map();
  #inView = new Set();
  #watcher = new IntersectionObserver((entries) => this.#notice(entries), { rootMargin: "100px" });
  #frame = 0;

  constructor(store) {
    Object.assign(this, { store, filler: new Filler(store, () => this.draw()) });
    byId("span").onchange = () => this.draw();
    byId("filter").oninput = () => this.#filter();
    addEventListener("resize", () => this.draw());
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.draw();
  }

  /** Show the displayed ones of `points`. A card that is there already stays as it is. */
  show(points) {
    const displayed = points.filter((point) => point.shown || point.slider);
    const objects = [...Map.groupBy(displayed, (point) => point.object)];
    const known = new Map([...this.#cards.values()].map((card) => [card.key, card]));
    const cardOf = ([object, own]) => known.get(keyOf(own)) ?? new Card(object, own, this.store);
    this.#keep(objects.map(cardOf));
    byId("empty").hidden = objects.length > 0;
    this.#filter();
  }

  draw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      const tracks = [...this.#inView].flatMap((card) => card.charts.map((chart) => chart.track));
      for (const track of tracks) track.extend();
      this.filler.refresh(tracks, Number(byId("span").value));
      // Measuring after a change would make the browser lay the page out again.
      for (const card of this.#inView) card.measure();
      for (const card of this.#inView) card.draw();
    });
  }

  #keep(cards) {
    const kept = new Map(cards.map((card) => [card.element, card]));
    for (const [element, card] of this.#cards) {
      if (kept.has(element)) continue;
      this.#watcher.unobserve(element);
      this.#leave(card);
      element.remove();
    }
    for (const element of kept.keys()) {
      if (this.#cards.has(element)) continue;
      byId("cards").append(element);
      this.#watcher.observe(element);
    }
    this.#cards = kept;
  }

  #notice(entries) {
    for (const { target, isIntersecting } of entries) {
      const card = this.#cards.get(target);
      if (card && isIntersecting) this.#inView.add(card);
      else if (card) this.#leave(card);
    }
    this.draw();
  }

  #leave(card) {
    if (this.#inView.delete(card)) card.discardCharts();
  }

  #filter() {
    const words = byId("filter").value.toLowerCase().match(/\S+/g) ?? [];
    const cards = [...this.#cards.values()];
    for (const card of cards) card.element.hidden = !words.every((word) => card.keywords.includes(word));
    const found = cards.filter((card) => !card.element.hidden).length;
    const all = `${cards.length} ${cards.length === 1 ? "object" : "objects"}`;
    setText(byId("count"), words.length ? `${found} of ${all}` : all);
  }
}
