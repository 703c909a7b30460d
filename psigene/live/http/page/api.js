// Requests to the server, and its stream of changes.

const RETRY_MS = 1000;

async function request(method, path, body) {
  const response = await fetch(`api/${path}`, {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  if (response.ok) return response;
  const { detail } = await response.json();
  throw new Error(typeof detail === "string" ? detail : JSON.stringify(detail));
}

const pathOf = (name) => `points/${encodeURIComponent(name)}`;

export const listPoints = async () => (await (await request("GET", "points")).json()).points;
export const write = (name, value) => request("PUT", pathOf(name), { value });
export const release = (name) => request("DELETE", pathOf(name));
export const pause = () => request("POST", "pause");
export const resume = () => request("POST", "resume");
export const setSpeed = (value) => request("PUT", "speed", { value });

export function follow(listener) {
  const stream = new EventSource("api/stream");
  stream.onopen = listener.onOpen;
  stream.onmessage = (event) => listener.onChange(JSON.parse(event.data));
  stream.onerror = () => {
    // EventSource would retry by itself, but gives up for good after an error status.
    stream.close();
    listener.onLoss();
    setTimeout(follow, RETRY_MS, listener);
  };
}
