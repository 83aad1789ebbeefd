import { keepPreviousData, useQuery, useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import type { ImportFormat, ImportProgress, ImportQuestion } from '@/lib/model/import';
import {
  Badge,
  Button,
  Checkbox,
  CodeBlock,
  ErrorNotice,
  formatBytes,
  Loading,
  Muted,
  Notice,
  Panel,
  Progress,
  Row,
  Stack,
  sentenceOf,
} from '../ui';
import { type Choices, commandOf, NO_CHOICES, queryOf, withColumn, withoutFlags } from './choices';
import { ColumnMapper } from './column-mapper';
import styles from './import.module.css';
import { OPTION_NAMES, OptionFields } from './option-fields';
import { FirstEvents, Notes, Rejections, Report } from './results';
import { fetchPreview, type Outcome, uploadFile } from './upload';

const TYPING_PAUSE_MS = 250;
const USUAL_OPTIONS = ['unitsPerTile', 'speed', 'tickRate', 'timeUnit', 'map'];
const EVENT_OPTIONS = ['encoding', 'prefix'];
const FORMATS: Record<ImportFormat, string> = {
  ndjson: 'NDJSON',
  json: 'JSON',
  csv: 'Text table',
  xlsx: 'Workbook',
  clip: 'Clip',
};
const STAGES: Record<ImportProgress['stage'], string> = {
  reading: 'Reading the file',
  waiting: 'Waiting for another import',
  comparing: 'Comparing with what is stored',
  storing: 'Storing',
  diagnosing: 'Diagnosing',
};

function usePaused(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

function adviceFor({ option }: ImportQuestion): string {
  if (option === 'tile') return ' Choose Col and Row over them, or give the world tile size.';
  if (option === 'prefix') return ' Give a prefix to keep them apart, or add the file to the stored sessions.';
  return option === 'columns' ? ' Choose the fields over the columns.' : '';
}

export function FileImport({ file, onRemove }: { file: File; onRemove(): void }): ReactNode {
  const [choices, setChoices] = useState(NO_CHOICES);
  const [header, setHeader] = useState<string[]>();
  const [asked, setAsked] = useState<string[]>([]);
  const [showsAll, setShowsAll] = useState(false);
  const [progress, setProgress] = useState<ImportProgress>();
  const [outcome, setOutcome] = useState<Outcome>();
  const upload = useRef<AbortController>(undefined);
  const queryClient = useQueryClient();
  const query = queryOf(choices, header);
  const previewed = usePaused(JSON.stringify(query));
  const {
    data: preview,
    error,
    isFetching,
  } = useQuery({
    queryKey: ['import-preview', useId(), previewed],
    queryFn: ({ signal }) => fetchPreview(file, JSON.parse(previewed), signal),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 0,
    retry: false,
  });
  const table = preview?.table;
  const question = (outcome && 'question' in outcome ? outcome.question : undefined) ?? preview?.question;
  const report = outcome && 'report' in outcome ? outcome.report : undefined;
  // A control that a question brought up stays once it is answered.
  if (question?.option && !asked.includes(question.option)) setAsked([...asked, question.option]);

  function change(next: Choices): void {
    setChoices(next);
    if (table) setHeader(table.header);
    setOutcome(undefined);
  }
  const setOption = (name: string, value: string): void => {
    // Another header means other columns.
    const fields = ['sheet', 'delimiter', 'headerLine'].includes(name) ? {} : choices.fields;
    change({ fields, options: { ...choices.options, [name]: value } });
  };
  async function run(dryRun: boolean): Promise<void> {
    upload.current = new AbortController();
    setOutcome(undefined);
    setProgress({ stage: 'reading', done: 0, total: file.size });
    setOutcome(await uploadFile(file, { ...query, dryRun }, setProgress, upload.current.signal));
    setProgress(undefined);
    if (!dryRun) await queryClient.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== 'import-preview' });
  }

  const isTable = preview?.format === 'csv' || table !== undefined;
  const offered = isTable ? OPTION_NAMES : EVENT_OPTIONS;
  const names = offered.filter(
    (name) => showsAll || !isTable || USUAL_OPTIONS.includes(name) || asked.includes(name) || choices.options[name],
  );
  const isStale = isFetching || previewed !== JSON.stringify(query);
  const isBlocked = !preview || isStale || Boolean(error ?? preview.question ?? progress);
  const isDone = report?.dryRun === false;
  const share = progress?.total ? progress.done / progress.total : undefined;

  return (
    <Stack>
      <div className={styles.fileBar}>
        <h2>{file.name}</h2>
        <Muted>{formatBytes(file.size)}</Muted>
        {preview && (table || !preview.question) && <Badge>{FORMATS[preview.format]}</Badge>}
        <span className={styles.spacer} />
        <Button variant="ghost" disabled={Boolean(progress)} onClick={onRemove}>
          {isDone ? 'Close' : 'Remove'}
        </Button>
        {!isDone && (
          <>
            <Button disabled={isBlocked} onClick={() => run(true)}>
              Dry run
            </Button>
            <Button variant="primary" disabled={isBlocked} onClick={() => run(false)}>
              Import
            </Button>
          </>
        )}
      </div>
      {progress && (
        <div className={styles.progress} role="status">
          {STAGES[progress.stage]}…
          <Progress label={STAGES[progress.stage]} share={share} />
          {progress.stage === 'reading' && share !== 1 && (
            <Button small onClick={() => upload.current?.abort()}>
              Cancel
            </Button>
          )}
        </div>
      )}
      <ErrorNotice error={error} />
      {question && <Notice tone="warning">{sentenceOf(withoutFlags(question.message)) + adviceFor(question)}</Notice>}
      {report && <Report report={report} />}
      {!preview && !error && <Loading label="Reading the first rows…" />}
      {preview && <Notes notes={(report ?? preview).notes} />}
      {preview && preview.format !== 'clip' && !isDone && (
        <fieldset className={styles.form} disabled={Boolean(progress)} aria-label={`How to read ${file.name}`}>
          {table && (
            <Panel title="Columns" description="Say what each column holds. Those left out are not stored." flush>
              <ColumnMapper
                table={table}
                onChoose={(column, field) => change(withColumn(choices, table, column, field))}
              />
            </Panel>
          )}
          <div className={styles.halves}>
            <Panel
              title="Options"
              actions={
                isTable && (
                  <Button small variant="ghost" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
                    {showsAll ? 'Fewer options' : 'All options'}
                  </Button>
                )
              }
            >
              <Stack>
                <OptionFields
                  names={names}
                  values={choices.options}
                  needed={question?.option}
                  sheets={table?.sheets}
                  onChange={setOption}
                />
                {asked.includes('prefix') && (
                  <Row>
                    <Checkbox
                      label="Add to the stored sessions of the same ids"
                      checked={Boolean(choices.options.merge)}
                      onChange={(merge) => setOption('merge', merge ? 'true' : '')}
                    />
                  </Row>
                )}
              </Stack>
            </Panel>
            {preview.events.length > 0 && <FirstEvents events={preview.events} />}
          </div>
          {!report && (
            <Rejections rejected={preview.rejected} description="Among the first lines. The rest will be kept." />
          )}
          <CodeBlock code={commandOf(file.name, query)} />
        </fieldset>
      )}
    </Stack>
  );
}
