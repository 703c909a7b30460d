// The axes of a chart, as uPlot takes them.

import { DAY, YEAR, formatClock, formatTick, levelsOf } from "./format.js";

const FONT = "11px system-ui, sans-serif";
const LONGEST_LABEL = 12;
// Values that differ by less than this share of their size are drawn as one.
const FINEST = 1e-6;
// From which distance between ticks, in seconds, each format of a date is used.
const DATE_FORMATS = [
  [YEAR, "{YYYY}"],
  [DAY, "{D} {MMM}"],
  [60, "{HH}:{mm}"],
  [1, "{HH}:{mm}:{ss}"],
  [0.001, "{ss}.{fff} s"],
].map(([distance, format]) => [distance, uPlot.fmtDate(format)]);

const multiples = (unit, factors) => factors.map((factor) => unit * factor);
const decades = (from, to) =>
  Array.from({ length: to - from }, (_, at) => [1, 2, 5].map((digit) => Number(`${digit}e${from + at}`))).flat();
const ROUND_DURATIONS = [
  ...decades(-9, 1),
  ...[10, 15, 30],
  ...multiples(60, [1, 2, 5, 10, 15, 30]),
  ...multiples(3600, [1, 2, 3, 6, 12]),
  ...multiples(DAY, [1, 2, 5, 10, 20, 50, 100]),
  ...multiples(YEAR, decades(0, 9)),
];

export const themed = (name) => () => getComputedStyle(document.body).getPropertyValue(name);

/** The simulated date as a local one, which is all that uPlot can show. */
export const wallDate = (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC");

function axis(options) {
  const grid = { stroke: themed("--grid"), width: 1 };
  return { font: FONT, stroke: themed("--muted"), grid, ticks: { show: false }, ...options };
}

function dateLabel(tick, distance) {
  // Among hours, midnight is told by its day.
  const precision = tick % DAY ? distance : Math.max(distance, DAY);
  const [, format] = DATE_FORMATS.find(([least]) => precision >= least) ?? DATE_FORMATS.at(-1);
  return format(wallDate(tick));
}

function elapsedLabel(tick, distance) {
  if (distance >= YEAR) return `${formatTick(tick / YEAR)} y`;
  if (distance >= 60 && tick % DAY === 0) return `${formatTick(tick / DAY)} d`;
  if (distance >= 60) return formatClock(tick).slice(0, 5);
  return distance >= 1 && tick >= 60 ? formatClock(tick) : `${formatTick(tick % 60)} s`;
}

export function timeAxis(dated) {
  const label = dated ? dateLabel : elapsedLabel;
  return axis({
    size: 22,
    space: 56,
    values: (_, ticks, _index, _space, distance) => ticks.map((tick) => label(tick, distance)),
    ...(!dated && { incrs: ROUND_DURATIONS }),
  });
}

const shortened = (text) => (text.length > LONGEST_LABEL ? `${text.slice(0, LONGEST_LABEL - 1)}…` : text);

export function valueAxis(point) {
  const levels = levelsOf(point);
  const label = (tick) => (levels ? shortened(levels[tick]) : `${formatTick(tick)} ${point.unit ?? ""}`.trim());
  // Most labels fit the least width, so that the charts of a card line up.
  const widest = (labels) => Math.max(7, ...(labels ?? []).map((each) => each?.length ?? 0));
  return axis({
    space: levels ? 11 : 24,
    values: (_, ticks) => ticks.map(label),
    size: (_, labels) => 4 + 7.2 * widest(labels),
    ...(levels && { incrs: decades(0, 6) }),
  });
}

export function valueRange(point) {
  const levels = levelsOf(point);
  if (levels) return [-0.1, levels.length - 0.9];
  return (_, least, most) => {
    const size = Math.max(Math.abs(least), Math.abs(most));
    // Left to itself, uPlot would draw a value that stays at zero on an axis up to 100.
    if (!size) return [0, 1];
    // It would also never finish counting ticks that are too close for its rounding.
    const margin = most - least > size * FINEST ? (most - least) / 10 : size / 20;
    return [least >= 0 ? Math.max(least - margin, 0) : least - margin, most + margin];
  };
}
