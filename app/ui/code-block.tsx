import { Check, Copy } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Button } from './button';
import styles from './feedback.module.css';

const CONFIRMATION_MS = 1500;

/** The clipboard API is missing on plain HTTP, which is how many reach a collector on their own network. */
async function copyText(text: string, beside: HTMLElement): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    const holder = Object.assign(document.createElement('textarea'), { value: text, className: 'visually-hidden' });
    beside.after(holder);
    holder.select();
    document.execCommand('copy');
    holder.remove();
    beside.focus();
  }
}

export function CopyButton({ text, label = 'Copy' }: { text: string | (() => string); label?: string }): ReactNode {
  const [isCopied, setIsCopied] = useState(false);
  useEffect(() => {
    if (!isCopied) return;
    const timer = setTimeout(() => setIsCopied(false), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [isCopied]);
  return (
    <Button
      small
      icon={isCopied ? <Check /> : <Copy />}
      aria-live="polite"
      onClick={async (event) => {
        await copyText(typeof text === 'string' ? text : text(), event.currentTarget);
        setIsCopied(true);
      }}
    >
      {isCopied ? 'Copied' : label}
    </Button>
  );
}

export function CodeBlock({ code }: { code: string }): ReactNode {
  return (
    <div className={styles.code}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: long lines scroll, and the keyboard must reach them */}
      <pre tabIndex={0}>{code}</pre>
      <CopyButton text={code} />
    </div>
  );
}
