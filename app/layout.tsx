import type { ReactNode } from 'react';
import './ui/tokens.css';
import { Shell } from './shell/shell';

export default function RootLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    // The theme's script sets an attribute here before React starts.
    <html lang="en" suppressHydrationWarning>
      <head>
        <script src="/theme.js" />
      </head>
      <body>
        <Shell>{children}</Shell>
      </body>
    </html>
  );
}
