// Values and times as people read them.

const numbers = (options) => new Intl.NumberFormat("en", { signDisplay: "negative", ...options });
const whole = numbers({ maximumFractionDigits: 0 });
const tenths = numbers({ minimumFractionDigits: 1, maximumFractionDigits: 1 });
const small = numbers({ maximumSignificantDigits: 3 });
const exact = numbers({ maximumSignificantDigits: 10 });
const compact = numbers({ notation: "compact", maximumSignificantDigits: 6 });

// A simulated date is shown as the simulation gives it, whatever the browser's time zone.
const dates = (options) => new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options });
const day = dates({ weekday: "short", day: "numeric", month: "short", year: "numeric" });
const clock = dates({ timeStyle: "medium" });

export const DAY = 86400;

/** Seconds since 1970, or since the start if the simulation has no date. */
export const secondsOf = ({ date, time }) =>
  date ? Date.parse(`${date.replace(/[+-]\d\d:\d\d$|Z$/, "")}Z`) / 1000 : time;

export const formatDay = (seconds, dated) =>
  dated ? day.format(seconds * 1000) : `+ ${whole.format(Math.floor(seconds / DAY))} d`;

export const formatClock = (seconds) => clock.format(seconds * 1000);
export const formatTick = compact.format;

/** A value in full, as someone has set it. */
export function formatExact(value) {
  if (typeof value === "boolean") return value ? "on" : "off";
  return typeof value === "number" ? exact.format(value) : (value ?? "–");
}

/** A value rounded so that its digits can be read while it changes. */
export function formatReading(value, type) {
  if (type !== "float" || typeof value !== "number") return formatExact(value);
  const size = Math.abs(value);
  return (size >= 100 ? whole : size >= 10 ? tenths : small).format(value);
}
