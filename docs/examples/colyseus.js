import { Room } from '@colyseus/core';

const SPEED = 4;
const SLACK_TILES = 1;

/** A room that checks its clients' moves. Rooms share one agent, so each is an `instance` of its map. */
export function defineArena(gameServer, agent) {
  // Ticks are the process's, not a room's: a silence between them is a stall of every room.
  setInterval(() => agent.tick(), 50).unref();

  class Arena extends Room {
    onCreate() {
      this.onMessage('move', (client, { col, row }) => {
        const player = client.userData;
        player.trace.claim(col, row); // Isotrace
        const allowed = (SPEED * (Date.now() - player.movedAt)) / 1000 + SLACK_TILES;
        if (Math.hypot(col - player.col, row - player.row) <= allowed) {
          Object.assign(player, { col, row, movedAt: Date.now() });
        } else {
          player.trace.correction({ from: [col, row], to: [player.col, player.row] }); // Isotrace
          client.send('pull-back', { col: player.col, row: player.row });
        }
      });
      this.setSimulationInterval(() => {
        for (const { userData: player } of this.clients) player?.trace.pos(player.col, player.row); // Isotrace
      }, 50);
    }

    onJoin(client, { name }) {
      const trace = agent.join({ player: name, map: 'arena', instance: this.roomId, speed: SPEED }); // Isotrace
      client.userData = { col: 0, row: 0, movedAt: Date.now(), trace };
    }

    onLeave(client) {
      client.userData?.trace.leave(); // Isotrace
    }
  }

  gameServer.define('arena', Arena);
}
