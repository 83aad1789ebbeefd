import Link from 'next/link';
import { Fragment, type ReactNode, useEffect } from 'react';
import { classNames } from './class-names';
import styles from './structure.module.css';
import { type Tone, toneStyle } from './tone';

interface Container {
  children?: ReactNode;
  className?: string;
}

interface Heading {
  description?: ReactNode;
  actions?: ReactNode;
}

/** With `fill` the page is exactly as tall as the window, and a child with `flex: 1` takes what is left. */
export function Page({ fill, className, children }: Container & { fill?: boolean }): ReactNode {
  return <div className={classNames(styles.page, fill && styles.fill, className)}>{children}</div>;
}

/** Also names the browser's tab. */
export function PageHeader({
  title,
  description,
  actions,
  children,
}: Heading & Container & { title: string }): ReactNode {
  useEffect(() => {
    document.title = `${title} · Isotrace`;
  }, [title]);
  return (
    <header className={styles.header}>
      <h1>{title}</h1>
      {description && <span className={styles.muted}>{description}</span>}
      {children}
      {actions && <div className={styles.actions}>{actions}</div>}
    </header>
  );
}

interface PanelProps extends Container, Heading {
  title?: string;
  /** No padding, for a table or a map. */
  flush?: boolean;
}

export function Panel({ title, description, actions, flush, className, children }: PanelProps): ReactNode {
  return (
    <section className={classNames(styles.panel, className)} aria-label={title}>
      {(title || actions) && (
        <div className={styles.panelHeader}>
          {title && <h2>{title}</h2>}
          {description && <span className={styles.muted}>{description}</span>}
          {actions && <div className={styles.actions}>{actions}</div>}
        </div>
      )}
      <div className={classNames(styles.panelBody, flush && styles.flush)}>{children}</div>
    </section>
  );
}

type Gap = 1 | 2 | 3 | 4 | 5;

export function Row({ gap = 2, className, children }: Container & { gap?: Gap }): ReactNode {
  return (
    <div className={classNames(styles.row, className)} style={{ gap: `var(--space-${gap})` }}>
      {children}
    </div>
  );
}

export function Stack({ gap = 3, className, children }: Container & { gap?: Gap }): ReactNode {
  return (
    <div className={classNames(styles.stack, className)} style={{ gap: `var(--space-${gap})` }}>
      {children}
    </div>
  );
}

export function Muted({ children }: Container): ReactNode {
  return <span className={styles.muted}>{children}</span>;
}

/** Names and values in two columns. A pair without a value is left out. */
export function Facts({ items }: { items: [name: string, value: ReactNode][] }): ReactNode {
  return (
    <dl className={styles.facts}>
      {items
        .filter(([, value]) => value != null)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt className={styles.muted}>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

export function Stats({ children }: Container): ReactNode {
  return <div className={styles.stats}>{children}</div>;
}

interface StatProps {
  label: string;
  value: ReactNode;
  unit?: string;
  detail?: ReactNode;
  tone?: Tone;
  href?: string;
}

export function Stat({ label, value, unit, detail, tone, href }: StatProps): ReactNode {
  const content = (
    <>
      <span>{label}</span>
      <span className={styles.statValue} style={toneStyle(tone)}>
        {value}
        {unit && <small>{unit}</small>}
      </span>
      {detail && <span>{detail}</span>}
    </>
  );
  if (!href) return <div className={styles.stat}>{content}</div>;
  return (
    <Link className={styles.stat} href={href} prefetch={false}>
      {content}
    </Link>
  );
}
