'use client';

import { QueryClientProvider } from '@tanstack/react-query';
import { usePathname } from 'next/navigation';
import { Tooltip } from 'radix-ui';
import { type ReactNode, Suspense, useEffect, useState } from 'react';
import { createQueryClient } from '../data';
import { Banners } from './banners';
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
            {!isSigningIn && <Banners />}
            <div id="content" className={styles.content} tabIndex={-1}>
              <Suspense>{children}</Suspense>
            </div>
          </main>
        </div>
      </Tooltip.Provider>
    </QueryClientProvider>
  );
}
