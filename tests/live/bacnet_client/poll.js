// node poll.js ADDRESS SECONDS BATCH, with the objects as JSON on standard input.
// It polls every object once a second, and prints how long each answered poll took, in ms.

import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "./loopback.js";

const PRESENT_VALUE = 85;
const REAL = 4;
const WHOLE = 2 ** 32 - 1;

const [address, ...numbers] = process.argv.slice(2);
const [seconds, batch] = numbers.map(Number);
const objects = await json(process.stdin);
const client = await connect();

async function read(group) {
  if (batch === 1) return (await client.readProperty({ address }, group[0], PRESENT_VALUE)).values;
  const properties = [{ id: PRESENT_VALUE, index: WHOLE }];
  const asked = group.map((objectId) => ({ objectId, properties }));
  const answer = await client.readPropertyMultiple({ address }, asked);
  return answer.values.map((each) => each.values[0].value[0]);
}

// Like a controller, it asks for the next group once it has the last. What it has not got
// when the second is over counts as unanswered.
const start = performance.now();
const latencies = [];
for (let second = 0; second < seconds; second++) {
  await sleep(Math.max(0, start + second * 1000 - performance.now()));
  const end = start + (second + 1) * 1000;
  for (let first = 0; first < objects.length && performance.now() < end; first += batch) {
    const asked = performance.now();
    const values = await read(objects.slice(first, first + batch)).catch(() => []);
    const now = performance.now();
    for (const { type } of values) if (type === REAL && now < end) latencies.push(now - asked);
  }
}
console.log(JSON.stringify(latencies));
client.close();
