// A block reaches from x to x + 1, while a whole number is a tile's centre.
const grid = ({ x, z }) => [x - 0.5, z - 0.5];

/** Takes what `createMCServer` returns, and an agent made with `tickRate: 20`. Close the agent when the server stops. */
export function recordFlyingSquid(serv, agent) {
  const sessions = new Map();
  serv.on('newPlayer', (player) =>
    player.once('spawned', () => {
      const session = agent.join({ player: player.uuid, name: player.username, map: 'overworld' });
      sessions.set(player, session);
      player.on('move', ({ position, teleport }, cancelled) => {
        if (!teleport) session.claim(...grid(position), { height: position.y });
        if (!teleport && cancelled) session.correction({ from: grid(position), to: grid(player.position) });
        if (teleport && !cancelled) session.effect({ kind: 'teleport', to: grid(position) });
      });
      player.on('requestRespawn_done', () => session.effect({ kind: 'teleport', to: grid(player.position) }));
      player.on('disconnected', () => sessions.delete(player) && session.leave());
    }),
  );
  serv.on('tick', (_, frame) => {
    agent.tick(frame);
    for (const [{ position }, session] of sessions) session.pos(...grid(position), position.y);
  });
}
