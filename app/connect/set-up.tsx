import type { ReactNode } from 'react';
import { connectSnippets, type SnippetId } from '@/lib/connect/snippets';
import { useIdentity, useUrlState } from '../data';
import { CodeBlock, Notice, Panel, Stack, Tabs } from '../ui';

export function SetUp(): ReactNode {
  const [query, setQuery] = useUrlState();
  const needsToken = useIdentity()?.ingestNeedsToken ?? false;
  const snippets = connectSnippets(location.origin, needsToken);
  const chosen = Object.hasOwn(snippets, query.with ?? '') ? (query.with as SnippetId) : 'node';
  const { setUp, code, command } = snippets[chosen];
  return (
    <Panel title="Connect a game">
      <Tabs
        label="Kind of server"
        value={chosen}
        options={Object.entries(snippets).map(([value, { label }]) => ({ value: value as SnippetId, label }))}
        onChange={(id) => setQuery({ with: id })}
      >
        <Stack gap={2}>
          {needsToken && (
            <Notice>
              This collector asks for a token. An admin makes one on the Access page, or with{' '}
              <code>isotrace token create NAME</code>.
            </Notice>
          )}
          <p>{setUp}</p>
          {command && <CodeBlock code={command} />}
          <CodeBlock code={code} />
        </Stack>
      </Tabs>
    </Panel>
  );
}
