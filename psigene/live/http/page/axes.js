// The axes of a chart, as uPlot takes them.

import { DAY, YEAR, formatClock, formatTick } from "./format.js";

const FONT = "11px system-ui, sans-serif";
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

export function valueAxis({ type, unit }) {
  const label = (tick) =>
    type === "bool" ? ["off", "on"][tick] : `${formatTick(tick)} ${unit ?? ""}`.trim();
  // Most labels fit the least width, so that the charts of a card line up.
  const widest = (labels) => Math.max(7, ...(labels ?? []).map((each) => each?.length ?? 0));
  return axis({
    space: type === "bool" ? 1 : 24,
    values: (_, ticks) => ticks.map(label),
    size: (_, labels) => 8 + 6.5 * widest(labels),
    ...(type === "bool" && { splits: [0, 1] }),
  });
}

export function valueRange({ type }) {
  if (type === "bool") return [-0.1, 1.1];
  return (_, least, most) => {
    if (least !== most) return uPlot.rangeNum(least, most, 0.1, true);
    // Left to itself, uPlot would draw a value that stays at zero on an axis up to 100.
    return least ? uPlot.rangeNum(least - Math.abs(least) / 20, most + Math.abs(most) / 20, 0.1, true) : [0, 1];
  };
}
