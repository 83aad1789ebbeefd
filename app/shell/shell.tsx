'use client';

import { QueryClientProvider, useQueryClient } from '@tanstack/react-query';
import { usePathname } from 'next/navigation';
import { Tooltip } from 'radix-ui';
import { type ReactNode, Suspense, useEffect, useRef, useState } from 'react';
import { createQueryClient, useConnection } from '../data';
import { Navigation } from './navigation';
import styles from './shell.module.css';

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const [client] = useState(createQueryClient);
  const isSigningIn = usePathname() === '/login';
  // Every page depends on its query string, the time zone and the theme, none of which the build knows.
  const [isInBrowser, setIsInBrowser] = useState(false);
  useEffect(() => setIsInBrowser(true), []);
  if (!isInBrowser) return null;
  return (
    <QueryClientProvider client={client}>
      <Tooltip.Provider delayDuration={300}>
        <div className={styles.shell}>
          <a className={styles.skip} href="#content">
            Skip to the content
          </a>
          {!isSigningIn && <Navigation />}
          <main className={styles.main}>
            {!isSigningIn && <ConnectionBanner />}
            <div id="content" className={styles.content} tabIndex={-1}>
              <Suspense>{children}</Suspense>
            </div>
          </main>
        </div>
      </Tooltip.Provider>
    </QueryClientProvider>
  );
}

/** Says that the page is stale, and reads everything again once the collector is back. */
function ConnectionBanner(): ReactNode {
  const connection = useConnection();
  const client = useQueryClient();
  const previous = useRef(connection);
  useEffect(() => {
    if (previous.current === 'lost' && connection === 'connected') client.invalidateQueries();
    previous.current = connection;
  }, [connection, client]);
  if (connection !== 'lost') return null;
  return (
    <div className={styles.banner} role="alert">
      The connection to the collector is lost, so this page may be out of date. Reconnecting…
    </div>
  );
}
