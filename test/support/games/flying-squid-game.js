// A real flying-squid server with the documented example, and a mineflayer client that walks into a border
// of which only the server knows. It is a process of its own, because flying-squid leaves timers running.
import { once } from 'node:events';
import squid from 'flying-squid';
import { createAgent } from 'isotrace/agent';
import mineflayer from 'mineflayer';
import { recordFlyingSquid } from '../../../docs/examples/flying-squid.js';

const VERSION = '1.12.2';
const BORDER_X = 20;
const PULL_BACKS = 5;

const serv = squid.createMCServer({
  host: '127.0.0.1',
  port: 0,
  version: VERSION,
  'online-mode': false,
  motd: 'test',
  'max-players': 2,
  'max-entities': 10,
  'view-distance': 2,
  'player-list-text': { header: { text: '' }, footer: { text: '' } },
  logging: false,
  gameMode: 0,
  difficulty: 0,
  generation: { name: 'superflat', options: { seed: 1 } },
  kickTimeout: 120_000,
  plugins: {},
});
const agent = createAgent({ server: 'flying-squid', tickRate: 20, url: process.argv[2] });
recordFlyingSquid(serv, agent);
await serv.waitForReady(60_000);

const { getSpawnPoint } = serv;
serv.getSpawnPoint = async (world) => {
  const point = await getSpawnPoint(world);
  return point.set(8.5, point.y, 12.5);
};
const refused = [];
serv.on('newPlayer', (player) =>
  player.on('move_cancel', ({ position }, cancel) => {
    if (position.x <= BORDER_X) return;
    refused.push({
      from: [position.x - 0.5, position.z - 0.5],
      to: [player.position.x - 0.5, player.position.z - 0.5],
    });
    cancel();
  }),
);

const bot = mineflayer.createBot({ host: '127.0.0.1', port: serv.listeningPort, version: VERSION, username: 'walker' });
await once(bot, 'spawn');
// Each forced move also turns the client, and the first look brings one: back to the spawn point.
bot.on('physicsTick', () => bot.look(-Math.PI / 2, 0, true));
await bot.waitForTicks(15);
bot.setControlState('forward', true);
while (refused.length < PULL_BACKS) await once(bot, 'forcedMove');
const { x, z } = bot.entity.position;
bot.setControlState('forward', false);
await bot.waitForTicks(20);

const left = once(serv.players[0], 'disconnected');
bot.quit();
await left;
const stats = await agent.close(60_000);
process.send({ name: 'walker', corrections: refused, clientPutAt: [x - 0.5, z - 0.5], stats }, () => process.exit(0));
