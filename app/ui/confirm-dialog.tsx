import type { UseMutationResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Button } from './button';
import { Dialog } from './overlays';
import { ErrorNotice } from './states';

interface ConfirmProps {
  open: boolean;
  title: string;
  verb: string;
  action: UseMutationResult<unknown, Error, void>;
  onClose(): void;
  /** What will be lost. */
  children: ReactNode;
}

/** Asks before a change that cannot be undone. */
export function ConfirmDialog({ open, title, verb, action, onClose, children }: ConfirmProps): ReactNode {
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="danger" busy={action.isPending} onClick={() => action.mutate(undefined, { onSuccess: onClose })}>
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog open={open} onClose={onClose} title={title} description={children} footer={footer}>
      <ErrorNotice error={action.error} />
    </Dialog>
  );
}
