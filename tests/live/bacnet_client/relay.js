// Takes a line of JSON for each call of the client, and answers with one.

import { createInterface } from "node:readline";
import library from "@bacnet-js/client";
import { connect } from "./loopback.js";

const client = await connect();
const heard = [];
const { ObjectType, PropertyIdentifier, ErrorClass, ErrorCode, EngineeringUnits } = library;
const enums = { ObjectType, PropertyIdentifier, ErrorClass, ErrorCode, EngineeringUnits };
const own = { heard: () => heard.splice(0), enums: () => enums };

for (const kind of ["iAm", "iHave", "covNotify", "covNotifyUnconfirmed"]) {
  client.on(kind, ({ header, service, invokeId, payload }) => {
    if (kind === "covNotify") client.simpleAckResponse(header.sender, service, invokeId);
    heard.push({ kind, ...payload });
  });
}

// JSON has no NaN.
const toText = (_, value) => (Number.isNaN(value) ? "NaN" : value);
const fromText = (_, value) => (value === "NaN" ? NaN : value);

for await (const line of createInterface({ input: process.stdin })) {
  const [method, ...values] = JSON.parse(line, fromText);
  try {
    const result = await (own[method] ?? client[method]).apply(client, values);
    console.log(JSON.stringify({ result }, toText));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  }
}
client.close();
