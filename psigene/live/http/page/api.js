// Requests to the server. One that fails throws an error that is worded for a person.

const PATIENCE_MS = 5000;

async function request(method, path, body, signal = AbortSignal.timeout(PATIENCE_MS)) {
  const headers = { "Content-Type": "application/json" };
  const options = { method, headers, body: JSON.stringify(body), signal };
  const response = await fetch(`api/${path}`, options).catch(({ name }) => {
    throw new Error(
      name === "TimeoutError"
        ? "The simulation has not answered, so this is not confirmed."
        : "The simulation cannot be reached.",
    );
  });
  if (response.status === 401) throw new Error("A token is needed. Reload the page to enter it.");
  // A proxy tells its own errors in HTML.
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw new Error(answer?.detail ?? `The simulation cannot be reached (status ${response.status}).`);
}

/** For what takes as long as the model is large. */
const slowRequest = (method, path, body) => request(method, path, body, AbortSignal.timeout(600_000));

const pathOf = (name) => `points/${encodeURIComponent(name)}`;

export const listPoints = async () => (await slowRequest("GET", "points")).points;
export const write = (name, value) => request("PUT", pathOf(name), { value });
export const release = (name) => request("DELETE", pathOf(name));
export const pause = () => request("POST", "pause");
export const resume = () => request("POST", "resume");
export const setSpeed = (value) => request("PUT", "speed", { value });
export const advance = (seconds) => slowRequest("POST", "advance", { seconds });
export const wholeHistory = () => slowRequest("GET", "history");

export function history(names, since, samples) {
  const query = new URLSearchParams({ since, samples });
  for (const name of names) query.append("name", name);
  return request("GET", `history?${query}`);
}

export const lacksToken = () =>
  fetch("api/status").then(({ status }) => status === 401, () => false);
