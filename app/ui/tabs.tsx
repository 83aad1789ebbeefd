import { Tabs as RadixTabs, ToggleGroup } from 'radix-ui';
import type { ReactNode } from 'react';
import { classNames } from './class-names';
import { type Option, optionOf } from './fields';
import styles from './fields.module.css';

interface Choice<Value extends string> {
  label: string;
  value: Value | undefined;
  options: readonly Option<Value>[];
  onChange(value: Value): void;
}

/** Its children are the content of the chosen tab. */
export function Tabs<Value extends string>(
  props: Choice<Value> & { className?: string; children: ReactNode },
): ReactNode {
  return (
    <RadixTabs.Root
      className={classNames(styles.tabs, props.className)}
      value={props.value}
      onValueChange={(value) => props.onChange(value as Value)}
    >
      <RadixTabs.List className={styles.tabList} aria-label={props.label}>
        {props.options.map(optionOf).map(({ value, label }) => (
          <RadixTabs.Trigger key={value} className={styles.tab} value={value}>
            {label}
          </RadixTabs.Trigger>
        ))}
      </RadixTabs.List>
      <RadixTabs.Content className={styles.tabContent} value={props.value ?? ''}>
        {props.children}
      </RadixTabs.Content>
    </RadixTabs.Root>
  );
}

export function Segmented<Value extends string>(props: Choice<Value>): ReactNode {
  return (
    <ToggleGroup.Root
      type="single"
      className={styles.segments}
      aria-label={props.label}
      value={props.value ?? ''}
      onValueChange={(value) => value && props.onChange(value as Value)}
    >
      {props.options.map(optionOf).map(({ value, label }) => (
        <ToggleGroup.Item key={value} className={styles.segment} value={value}>
          {label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
