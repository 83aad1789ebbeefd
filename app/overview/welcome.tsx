import { Plug, Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { CodeBlock, LinkButton, Muted, Row, Spinner, Stack } from '../ui';
import styles from './overview.module.css';

function snippetFor(url: string): string {
  return `import { createAgent } from 'isotrace/agent';

const agent = createAgent({ server: 'world-1', url: '${url}' });
const session = agent.join({ player: 'p1', map: 'town', speed: 4 });

// Each frame: where the server has the player.
agent.tick(frame);
session.pos(col, row);

// On a move packet: where the client says it is.
session.claim(col, row);

// When the server pulls the client back.
session.correction({ from: [claimedCol, claimedRow], to: [col, row] });

session.leave();`;
}

export function Welcome(): ReactNode {
  return (
    <Stack gap={4} className={styles.welcome}>
      <Stack gap={1}>
        <h2>Connect a game</h2>
        <Muted>
          Add these lines to your game server. Positions alone give a replay, and each further call sharpens the
          diagnosis.
        </Muted>
      </Stack>
      <CodeBlock code={snippetFor(location.origin)} />
      <Row>
        <LinkButton variant="primary" icon={<Plug />} href="/connect">
          Other languages, and tokens
        </LinkButton>
        <LinkButton icon={<Upload />} href="/import">
          Import a log
        </LinkButton>
        <Muted>
          or look round with <code>isotrace demo</code>
        </Muted>
      </Row>
      <Row>
        <Spinner />
        <Muted>Waiting for the first event. This page changes when it arrives.</Muted>
      </Row>
    </Stack>
  );
}
