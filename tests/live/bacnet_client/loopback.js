// The client, on a free port of loopback. By default it would listen everywhere, and broadcast.

import { createSocket } from "node:dgram";
import { EventEmitter, once } from "node:events";
import library from "@bacnet-js/client";

class Loopback extends EventEmitter {
  socket = createSocket("udp4");

  open() {
    this.socket.on("message", (data, { address, port }) =>
      this.emit("message", data, `${address}:${port}`),
    );
    this.socket.bind(0, "127.0.0.1", () => this.emit("listening"));
  }

  send(buffer, length, receiver) {
    const [host, port] = receiver.split(":");
    if (!host.startsWith("127.")) throw new Error(`${host} is not on loopback`);
    this.socket.send(buffer, 0, length, Number(port), host);
  }

  getMaxPayload() {
    return 1482;
  }

  close() {
    this.socket.close();
  }
}

export async function connect() {
  const client = new library.default({ transport: new Loopback(), apduTimeout: 10_000 });
  await once(client, "listening");
  return client;
}
