import { BRIDGE, type Game, type Random, riverside } from '../game';

const BUG_REPORTS = [
  'Got pulled back near the PLACE',
  'Rubber-banding by the PLACE again',
  'My character snapped backwards at the PLACE',
  'I keep getting yanked back around the PLACE, is it me?',
];
const SPOTS = [{ name: 'bridge', place: BRIDGE }];

/** The name that a player would give to where they are. */
export function spotOf(game: Game, player: string): string | undefined {
  const body = game.whereIs(player);
  if (body?.mapId !== riverside().id) return body?.mapId;
  const distances = [...SPOTS, ...riverside().landmarks].map(({ name, place }) => ({
    name,
    tiles: Math.hypot(place[0] - body.col, place[1] - body.row),
  }));
  return distances.reduce((nearest, spot) => (spot.tiles < nearest.tiles ? spot : nearest)).name;
}

export function reportBug(game: Game, player: string, random: Random): void {
  game.mark(player, 'bug', random.pick(BUG_REPORTS).replace('PLACE', spotOf(game, player) ?? 'town'));
}
