import { type ReactNode, useId } from 'react';
import { useAction } from '../data';
import { Button } from './button';
import { Dialog } from './overlays';
import { ErrorNotice } from './states';
import { Stack } from './structure';

interface FormDialogProps {
  title: string;
  description?: ReactNode;
  /** The label of the button that does it. */
  verb: string;
  isDangerous?: boolean;
  /** Takes the named fields. The dialog closes when this succeeds, and shows the error when not. */
  act(fields: Record<string, string>): Promise<unknown>;
  stalePaths?: string[];
  onClose(): void;
  children?: ReactNode;
}

export function fieldsOf(form: HTMLFormElement): Record<string, string> {
  return Object.fromEntries(new FormData(form)) as Record<string, string>;
}

export function FormDialog(props: FormDialogProps): ReactNode {
  const { title, description, verb, isDangerous, act, stalePaths, onClose, children } = props;
  const id = useId();
  const action = useAction(act, stalePaths);
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" form={id} variant={isDangerous ? 'danger' : 'primary'} busy={action.isPending}>
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog open title={title} description={description} footer={footer} onClose={onClose}>
      <form
        id={id}
        onSubmit={(event) => {
          event.preventDefault();
          action.mutate(fieldsOf(event.currentTarget), { onSuccess: onClose });
        }}
      >
        <Stack>
          {children}
          <ErrorNotice error={action.error} />
        </Stack>
      </form>
    </Dialog>
  );
}
