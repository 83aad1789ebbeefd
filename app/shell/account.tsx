import { CircleUser, LockKeyhole, LogOut } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { type Identity, ROLE_LABELS, rolesWith } from '@/lib/model/access';
import { PasswordDialog } from '../access/password-dialog';
import { api, goToLogin, useAction, useApi } from '../data';
import { Button, Empty, ErrorNotice, Loaded, Muted, Popover, Stack } from '../ui';
import styles from './account.module.css';

/** What a page or control asks of the user, as the collector's routes name it. */
export type Permission = 'read' | 'edit' | 'review' | 'admin';

export function useIdentity(): Identity | undefined {
  return useApi<Identity>('/me').data;
}

/** Says what the user may do, so that pages hide the rest. The collector enforces it. */
export function useCan(): (permission: Permission) => boolean {
  const identity = useIdentity();
  // Every role reads, so the navigation need not wait for the answer.
  return (permission) => identity?.can.includes(permission) ?? permission === 'read';
}

/** Shows its children to those with the permission, and tells others whom to ask. */
export function Requires({ permission, children }: { permission: Permission; children: ReactNode }): ReactNode {
  return (
    <Loaded query={useApi<Identity>('/me')}>
      {({ can }) =>
        can.includes(permission) ? (
          children
        ) : (
          <Empty title="Your role does not open this page" icon={<LockKeyhole />}>
            It is for the role {rolesWith(permission).join(' or ')}. An admin can change yours.
          </Empty>
        )
      }
    </Loaded>
  );
}

/** The signed-in user, at the foot of the navigation. */
export function Account({ isCompact }: { isCompact: boolean }): ReactNode {
  const identity = useIdentity();
  const [isChangingPassword, setIsChangingPassword] = useState(false);
  // A full load, so that nothing which this user saw stays in memory for the next.
  const signOut = useAction(() => api.post('/logout').then(goToLogin));
  useEffect(() => {
    if (identity?.needsLogin) goToLogin();
  }, [identity]);
  if (!identity?.user) return null;

  const { name, role } = identity.user;
  const trigger = (
    <Button variant="ghost" className={styles.account} icon={<CircleUser />} aria-label={`Account: ${name}`}>
      {!isCompact && <span>{name}</span>}
    </Button>
  );
  return (
    <>
      <Popover label="Account" side="right" trigger={trigger}>
        <Stack gap={2}>
          <p>
            <strong>{name}</strong> <Muted>{ROLE_LABELS[role]}</Muted>
          </p>
          <Button icon={<LockKeyhole />} onClick={() => setIsChangingPassword(true)}>
            Change password
          </Button>
          <Button icon={<LogOut />} busy={signOut.isPending} onClick={() => signOut.mutate()}>
            Sign out
          </Button>
          <ErrorNotice error={signOut.error} />
        </Stack>
      </Popover>
      {isChangingPassword && <PasswordDialog onClose={() => setIsChangingPassword(false)} />}
    </>
  );
}
