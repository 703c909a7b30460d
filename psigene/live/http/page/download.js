// The history of all points as a CSV file.

import { wholeHistory } from "./api.js";
import { create } from "./dom.js";

function cell(value) {
  if (typeof value !== "string") return typeof value === "boolean" ? Number(value) : value;
  // A spreadsheet would take it for a formula.
  const text = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const dateOf = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 19).replace("T", " ");

function linesOf({ times, values }, { dated, origin }) {
  const columns = [
    ["time", times],
    ...(dated ? [["date", times.map((time) => dateOf(origin + time))]] : []),
    ...Object.entries(values),
  ];
  const rows = times.map((_, at) => columns.map(([, column]) => cell(column[at])));
  return [columns.map(([name]) => cell(name)), ...rows].map((row) => `${row.join(",")}\r\n`);
}

export async function download(store) {
  const lines = linesOf(store.lastHistory ?? (await wholeHistory()), store);
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  create("a", { href, download: "history.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
