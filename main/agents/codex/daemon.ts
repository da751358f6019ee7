import { once } from 'node:events';
import path from 'node:path';
import { plainLine } from '../../base/text.ts';
import { SECOND } from '../../base/time.ts';
import { asObject, asText, type Json } from '../json.ts';

const TIME_LIMIT = 10 * SECOND;

/** A connection to the daemon that runs Codex's interactive sessions: JSON-RPC over a WebSocket, on a socket file. */
export interface Daemon {
  call(method: string, params: Json): Promise<Json>;
  reply(id: unknown, result: Json): void;
  /** The first message from the daemon, past or to come, that `matches`. */
  awaitMessage(matches: (message: Json) => boolean): Promise<Json>;
}

/** Talks to Codex's daemon. Throws, saying why, if it refuses or takes too long. */
export async function withDaemon(codexHome: string, work: (daemon: Daemon) => Promise<unknown>): Promise<void> {
  // Loaded on demand: most nights answer no dialog.
  const { Agent, WebSocket } = await import('undici');
  const socketPath = path.join(codexHome, 'app-server-control', 'app-server-control.sock');
  const dispatcher = new Agent({ connect: { socketPath } });
  const socket = new WebSocket('ws://localhost/', { dispatcher });
  const lost = new AbortController();
  const signal = AbortSignal.any([lost.signal, AbortSignal.timeout(TIME_LIMIT)]);
  const received: unknown[] = [];
  socket.addEventListener('message', ({ data }) => received.push(data));
  socket.addEventListener('close', () => lost.abort());

  let serial = 0;
  const send = (message: Json): void => socket.send(JSON.stringify(message));
  const daemon: Daemon = {
    reply: (id, result) => send({ id, result }),
    async awaitMessage(matches) {
      for (let index = 0; ; index++) {
        if (index === received.length) await once(socket, 'message', { signal });
        const message = asObject(JSON.parse(String(received[index])));
        if (matches(message)) return message;
      }
    },
    async call(method, params) {
      const id = `session-watchdog-${++serial}`;
      send({ id, method, params });
      const { error, result } = await daemon.awaitMessage((message) => message.id === id);
      if (error)
        throw new Error(`Codex's daemon refused: ${plainLine(asText(asObject(error).message) ?? method, 160)}`);
      return asObject(result);
    },
  };

  try {
    await once(socket, 'open', { signal });
    await daemon.call('initialize', {
      clientInfo: { name: 'session-watchdog', version: '1' },
      capabilities: { experimentalApi: true },
    });
    send({ method: 'initialized' });
    await work(daemon);
  } catch (error) {
    const isLost = error instanceof Error && error.name === 'AbortError';
    throw isLost ? new Error("Codex's daemon does not answer, or no longer holds what was asked for") : error;
  } finally {
    socket.close();
    await dispatcher.destroy();
  }
}
