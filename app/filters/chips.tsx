import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useUrlState } from '../data';
import { Button } from '../ui';

/** A filter that came with a link, and can only be taken off. */
export function FilterChips({ labels }: { labels: Record<string, string> }): ReactNode {
  const [query, setQuery] = useUrlState();
  return Object.entries(labels)
    .filter(([name]) => query[name] !== undefined)
    .map(([name, label]) => (
      <Button key={name} title="Remove this filter" onClick={() => setQuery({ [name]: null })}>
        {label}: {query[name]} <X />
      </Button>
    ));
}
