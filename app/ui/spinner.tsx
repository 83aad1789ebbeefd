import { LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import styles from './feedback.module.css';

export function Spinner(): ReactNode {
  return <LoaderCircle className={styles.spinner} />;
}
