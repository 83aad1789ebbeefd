import type { MapLayer } from '../../map/layer';
import { groundLayer } from '../../map/layers/ground';
import { wallsLayer } from '../../map/layers/walls';
import type { Replay } from '../replay';
import { aoiLayer } from './aoi';
import { correctionCaptionLayer, correctionsLayer } from './corrections';
import { figuresLayer } from './figures';
import { marchesLayer } from './marches';
import { gapLayer, markersLayer } from './markers';
import { namesLayer } from './names';
import { sceneLayer } from './paint';
import { seenLayer } from './seen';
import { clientLogLayer, othersTrailsLayer, trailLayer } from './trails';

/** A page's own layers: one that lies under the trajectories, and one over everything. */
export interface ExtraLayers {
  under: MapLayer;
  over: MapLayer;
}

/** Back to front. The evidence lies above the buildings, which must never hide it. */
export function replayLayers(replay: Replay, extra?: ExtraLayers): MapLayer[] {
  return [
    groundLayer,
    sceneLayer(replay, 'walls', (frame) => wallsLayer.draw(frame)),
    othersTrailsLayer(replay),
    figuresLayer(replay),
    aoiLayer(replay),
    ...(extra ? [extra.under] : []),
    marchesLayer(replay),
    seenLayer(replay),
    trailLayer(replay, 'server'),
    clientLogLayer(replay),
    trailLayer(replay, 'client'),
    gapLayer(replay),
    correctionsLayer(replay),
    markersLayer(replay),
    namesLayer(replay),
    correctionCaptionLayer(replay),
    ...(extra ? [extra.over] : []),
  ];
}
