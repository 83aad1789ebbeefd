import { CircleUser, LockKeyhole, LogOut } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { api, goToLogin, useAction, useIdentity } from '../data';
import { Button, ErrorNotice, Muted, Popover, Stack, USER_ROLE_LABELS } from '../ui';
import styles from './account.module.css';
import { PasswordDialog } from './password-dialog';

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
            <strong>{name}</strong> <Muted>{USER_ROLE_LABELS[role]}</Muted>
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
