import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import type { Paged } from '../data';
import { Empty, LinkButton, PagedTable, Panel, type TableProps } from '../ui';

interface FilteredListProps<Item> extends Pick<TableProps<Item>, 'label' | 'columns' | 'hrefOf' | 'empty'> {
  paged: Paged<Item>;
  isFiltered: boolean;
  /** Why the filters may leave nothing, where that is not plain. */
  noMatchHint?: string;
}

/** A page's main list. Where filters leave nothing it offers to clear them; `empty` is for when there is nothing at all. */
export function FilteredList<Item extends { id: string }>(props: FilteredListProps<Item>): ReactNode {
  const { isFiltered, noMatchHint, empty, ...table } = props;
  const clear = <LinkButton href={usePathname()}>Clear the filters</LinkButton>;
  const noMatch = (
    <Empty title={`No ${table.label.toLowerCase()} match`} action={clear}>
      {noMatchHint}
    </Empty>
  );
  return (
    <Panel flush>
      <PagedTable {...table} keyOf={({ id }) => id} empty={isFiltered ? noMatch : empty} />
    </Panel>
  );
}
