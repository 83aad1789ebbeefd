import { Plug, Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { connectSnippets } from '@/lib/connect/snippets';
import { useIdentity } from '../data';
import { CodeBlock, LinkButton, Muted, Row, Spinner, Stack } from '../ui';
import styles from './overview.module.css';

export function Welcome(): ReactNode {
  const { node } = connectSnippets(location.origin, useIdentity()?.ingestNeedsToken);
  return (
    <Stack gap={4} className={styles.welcome}>
      <Stack gap={1}>
        <h2>Connect a game</h2>
        <Muted>
          Install the agent in your game server, and add these lines. Positions alone give a replay, and each further
          call sharpens the diagnosis.
        </Muted>
      </Stack>
      {node.command && <CodeBlock code={node.command} />}
      <CodeBlock code={node.code} />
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
