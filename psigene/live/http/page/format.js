// Values and times as people read and write them.

const numbers = (options) => new Intl.NumberFormat("en", { signDisplay: "negative", ...options });
const whole = numbers({ maximumFractionDigits: 0 });
const tenths = numbers({ minimumFractionDigits: 1, maximumFractionDigits: 1 });
const small = numbers({ maximumSignificantDigits: 3 });
const exact = numbers({ maximumSignificantDigits: 10 });
const scientific = numbers({ notation: "scientific", maximumSignificantDigits: 10 });
const roughScientific = numbers({ notation: "scientific", maximumSignificantDigits: 4 });

// A simulated date is shown as the simulation gives it, whatever the browser's time zone.
const dates = (options) => new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options });
const day = dates({ weekday: "short", day: "numeric", month: "short", year: "numeric" });
const time = { hour: "2-digit", minute: "2-digit", second: "2-digit" };
const clock = dates(time);
const fineClock = dates({ ...time, fractionalSecondDigits: 3 });

export const DAY = 86400;
export const YEAR = 365 * DAY;

/** Seconds since 1970, or since the start if the simulation has no date. */
export const secondsOf = ({ date, time }) =>
  date ? Date.parse(`${date.replace(/[+-]\d\d:\d\d$|Z$/, "")}Z`) / 1000 : time;

export const formatDay = (seconds, dated) =>
  dated ? day.format(seconds * 1000) : `+ ${whole.format(Math.floor(seconds / DAY))} d`;

export function formatClock(seconds, withFraction = false) {
  const milliseconds = Math.round((seconds % DAY) * 1000);
  return (withFraction && milliseconds % 1000 ? fineClock : clock).format(milliseconds);
}

/** Whether a number would be a row of zeros that nobody counts. */
const needsExponent = (value) => value !== 0 && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e9);

export const formatTick = (value) => (needsExponent(value) ? scientific : exact).format(value).toLowerCase();

/** What the levels of a chart are called, if a point has names instead of numbers. */
export const levelsOf = ({ type, choices }) => (type === "bool" ? ["off", "on"] : choices);

/** A value in full, as someone has set it. */
export function formatExact(value) {
  if (typeof value === "boolean") return value ? "on" : "off";
  return typeof value === "number" ? exact.format(value) : (value ?? "–");
}

/** A value rounded so that its digits can be read while it changes. */
export function formatReading(value, type) {
  if (type !== "float" || typeof value !== "number") return formatExact(value);
  if (needsExponent(value)) return roughScientific.format(value).toLowerCase();
  const size = Math.abs(value);
  return (size >= 100 ? whole : size >= 10 ? tenths : small).format(value);
}

/** The number that someone has typed, with a decimal point or comma. Throws if it is none. */
export function parseNumber(typed, type) {
  const text = typed.trim();
  const withPoint = text.replace(",", ".");
  // Either mark may group thousands. In a float, a point is taken as Python would take it.
  if (/^[+-]?[1-9]\d{0,2}[.,]\d{3}$/.test(text) && (type === "int" || text !== withPoint)) {
    throw new Error(`“${text}” could be ${text.replace(/[.,]/, "")} or ${Number(withPoint)}. Enter one of these.`);
  }
  const value = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(withPoint) ? Number(withPoint) : NaN;
  if (type === "int" ? Number.isSafeInteger(value) : Number.isFinite(value)) return value;
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER) throw new Error(`“${text}” is too large.`);
  const wanted = type === "int" ? "a whole number" : "a number";
  throw new Error(text ? `“${text}” is not ${wanted}.` : `Enter ${wanted}.`);
}
