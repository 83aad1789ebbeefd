import { Layers } from 'lucide-react';
import { type ReactNode, useSyncExternalStore } from 'react';
import { interestOf, type SyncState } from '@/lib/replay/interest';
import type { Scene } from '@/lib/replay/scene';
import { LAYER_IDS, type LayerId } from '@/lib/replay/view';
import { Button, Checkbox, Field, formatDuration, Mark, Popover, Select, Stack } from '../../ui';
import { SYNC_RINGS } from '../layers/aoi';
import { type ReplayProps, useWatched } from '../use-replay';
import styles from './stage.module.css';

const LAYER_LABELS: Record<LayerId, string> = {
  server: "Server's trajectory",
  client: "Client's trajectory",
  gap: 'Gap between them',
  corrections: 'Corrections',
  aoi: 'Area of interest',
  others: 'Other players and units',
  names: 'Names',
  seen: 'Where the client shows others',
  marches: 'March orders',
  log: "Client's own log",
  walls: 'Walls and costs',
  minimap: 'Minimap',
};
const TRAILS_MS = [0, 2000, 5000, 10_000, 30_000, 60_000];

export const SYNC_LABELS: Record<SyncState, string> = {
  synced: 'Synced',
  missing: 'In range, not synced',
  extra: 'Synced, out of range',
  'in-range': 'In range',
  outside: '',
};

export function LayerMenu({ replay }: ReplayProps): ReactNode {
  const { layers, trailMs } = useWatched(replay.options);
  const toggle = (id: LayerId, isOn: boolean): void =>
    replay.setOptions({ layers: LAYER_IDS.filter((other) => (other === id ? isOn : layers.includes(other))) });
  return (
    <Popover
      label="Layers"
      align="start"
      trigger={
        <Button small icon={<Layers />}>
          Layers
        </Button>
      }
    >
      <Stack gap={1}>
        {LAYER_IDS.map((id) => (
          <Checkbox
            key={id}
            label={LAYER_LABELS[id]}
            checked={layers.includes(id)}
            onChange={(isOn) => toggle(id, isOn)}
          />
        ))}
        <Field label="Trail length">
          <Select
            value={String(trailMs)}
            options={TRAILS_MS.map((ms) => ({ value: String(ms), label: ms === 0 ? 'None' : formatDuration(ms) }))}
            onChange={(value) => replay.setOptions({ trailMs: Number(value) })}
          />
        </Field>
      </Stack>
    </Popover>
  );
}

function Line({ color, dash }: { color: string; dash?: string }): ReactNode {
  return (
    <svg width={18} height={12} aria-hidden="true">
      <path d="M1,6H17" stroke={color} strokeWidth={1.5} strokeDasharray={dash} strokeLinecap="round" />
    </svg>
  );
}

export function SyncRing({ state }: { state: SyncState }): ReactNode {
  const { token, dash } = SYNC_RINGS[state] ?? {};
  const dashes = dash?.map((px) => px * 0.6).join(' ');
  return (
    <svg width={18} height={12} aria-hidden="true" style={{ flex: 'none' }}>
      {token && (
        <ellipse
          cx={9}
          cy={6}
          rx={7.5}
          ry={4}
          fill="none"
          stroke={`var(${token})`}
          strokeWidth={1.5}
          strokeDasharray={dashes}
          strokeLinecap="round"
        />
      )}
    </svg>
  );
}

interface Entry {
  label: string;
  layer: LayerId;
  glyph: ReactNode;
  /** It is listed only where the game reports such a thing. */
  appliesTo(scene: Scene): unknown;
}

const hasClaims = ({ focus }: Scene): boolean => Boolean(focus?.client.length);

const ENTRIES: Entry[] = [
  { label: 'Server', layer: 'server', glyph: <Mark kind="server" />, appliesTo: ({ focus }) => focus },
  { label: 'Client', layer: 'client', glyph: <Mark kind="client" />, appliesTo: hasClaims },
  { label: 'Correction', layer: 'corrections', glyph: <Mark kind="correction" />, appliesTo: () => true },
  { label: 'Gap', layer: 'gap', glyph: <Line color="var(--text)" dash="2 4" />, appliesTo: hasClaims },
  {
    label: 'Jump',
    layer: 'server',
    glyph: <Line color="var(--server)" dash="0.5 4" />,
    appliesTo: ({ focus }) => focus,
  },
  {
    label: 'March',
    layer: 'marches',
    glyph: <Line color="var(--server)" dash="5 4" />,
    appliesTo: ({ focus }) => focus?.marches.items.length,
  },
  { label: 'AOI', layer: 'aoi', glyph: <Line color="var(--text)" dash="6 4" />, appliesTo: interestOf },
  ...(['synced', 'missing', 'extra'] as const).map((state) => ({
    label: SYNC_LABELS[state],
    layer: 'aoi' as const,
    glyph: <SyncRing state={state} />,
    appliesTo: (scene: Scene) => interestOf(scene)?.synced,
  })),
];

export function StageLegend({ replay }: ReplayProps): ReactNode {
  const { layers } = useWatched(replay.options);
  const { readableScene } = replay;
  const applies = useSyncExternalStore(readableScene.subscribe, () =>
    ENTRIES.map((entry) => (entry.appliesTo(readableScene.get()) ? 'y' : 'n')).join(''),
  );
  const entries = ENTRIES.filter(({ layer }, at) => applies[at] === 'y' && layers.includes(layer));
  if (entries.length === 0) return null;
  return (
    <ul className={styles.legend} aria-label="Legend">
      {entries.map(({ label, glyph }) => (
        <li key={label}>
          {glyph}
          {label}
        </li>
      ))}
    </ul>
  );
}
