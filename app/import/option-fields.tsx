import type { ReactNode } from 'react';
import { Field, Input, type Option, Select } from '../ui';
import styles from './import.module.css';

interface OptionField {
  label: string;
  placeholder: string;
  choices?: Record<string, string>;
}

const OPTION_FIELDS: Record<string, OptionField> = {
  unitsPerTile: { label: 'Units in a tile', placeholder: '1' },
  speed: { label: 'Speed limit, tiles a second', placeholder: 'None' },
  tickRate: { label: 'Frames a second', placeholder: 'Unknown' },
  timeUnit: {
    label: 'Time unit',
    placeholder: 'Detect',
    choices: { ms: 'Milliseconds', s: 'Seconds', us: 'Microseconds', ns: 'Nanoseconds', excel: 'Excel days' },
  },
  map: { label: 'Map', placeholder: 'One of its own' },
  tile: { label: 'World tile size', placeholder: 'Such as 64x32' },
  indexWidth: { label: 'Index width', placeholder: 'Such as 1000' },
  fixedPoint: { label: 'Fixed-point scale', placeholder: '1' },
  timeZone: { label: 'Time zone', placeholder: 'UTC' },
  dateOrder: {
    label: 'Date order',
    placeholder: 'Detect',
    choices: { dmy: 'Day first', mdy: 'Month first', ymd: 'Year first' },
  },
  start: { label: 'Time 0 was at', placeholder: '2026-03-01T20:00Z' },
  player: { label: 'Player', placeholder: 'From the table' },
  server: { label: 'Server', placeholder: 'One of its own' },
  sheet: { label: 'Sheet', placeholder: 'Detect' },
  headerLine: { label: 'Header line', placeholder: 'Detect' },
  delimiter: {
    label: 'Delimiter',
    placeholder: 'Detect',
    choices: { comma: 'Comma', semicolon: 'Semicolon', tab: 'Tab', '|': 'Bar', space: 'Spaces' },
  },
  decimal: { label: 'Decimal mark', placeholder: 'Detect', choices: { point: 'Point: 1.5', comma: 'Comma: 1,5' } },
  encoding: {
    label: 'Encoding',
    placeholder: 'Detect',
    choices: {
      'utf-8': 'UTF-8',
      gbk: 'GBK',
      big5: 'Big5',
      shift_jis: 'Shift JIS',
      'euc-kr': 'EUC-KR',
      'windows-1251': 'Cyrillic',
      'windows-1252': 'Western',
    },
  },
  prefix: { label: 'Prefix for session ids', placeholder: 'None' },
};

export const OPTION_NAMES = Object.keys(OPTION_FIELDS);

interface OptionFieldsProps {
  names: string[];
  values: Record<string, string>;
  /** The option that would settle the open question. */
  needed?: string;
  sheets?: string[];
  onChange(name: string, value: string): void;
}

export function OptionFields({ names, values, needed, sheets, onChange }: OptionFieldsProps): ReactNode {
  return (
    <div className={styles.options}>
      {names.map((name) => {
        const { label, placeholder, choices } = OPTION_FIELDS[name];
        const listed = choices && Object.entries(choices).map(([value, text]) => ({ value, label: text }));
        const options: Option[] | undefined = name === 'sheet' ? sheets : listed;
        const value = values[name] ?? '';
        return (
          <Field key={name} label={label} hint={name === needed ? 'Settles the question.' : undefined}>
            {options ? (
              <Select
                placeholder={placeholder}
                value={value}
                options={options}
                onChange={(next) => onChange(name, next)}
              />
            ) : (
              <Input placeholder={placeholder} value={value} onChange={({ target }) => onChange(name, target.value)} />
            )}
          </Field>
        );
      })}
    </div>
  );
}
