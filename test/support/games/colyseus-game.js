// A real Colyseus server with the documented example, and a real client that sends the moves given as JSON.
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Server } from '@colyseus/core';
import { WebSocketTransport } from '@colyseus/ws-transport';
import { Client } from 'colyseus.js';
import { createAgent } from 'isotrace/agent';
import { defineArena } from '../../../docs/examples/colyseus.js';

const [url, moves] = process.argv.slice(2);
const agent = createAgent({ server: 'colyseus', tickRate: 20, url });
const server = createServer();
const gameServer = new Server({
  transport: new WebSocketTransport({ server }),
  greet: false,
  gracefullyShutdown: false,
});
defineArena(gameServer, agent);
await gameServer.listen(0, '127.0.0.1');

const room = await new Client(`ws://127.0.0.1:${server.address().port}`).joinOrCreate('arena', { name: 'ann' });
const pulledBack = new Promise((resolve) => room.onMessage('pull-back', resolve));
for (const [col, row] of JSON.parse(moves)) room.send('move', { col, row });
const pullBack = await pulledBack;
// The room's frame timer is due before this one, so it records where the player ended.
await sleep(120);
await room.leave();
await agent.close(60_000);
console.log(JSON.stringify({ roomId: room.roomId, pullBack }));
process.exit(0);
