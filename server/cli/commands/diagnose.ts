import type { Command } from 'commander';
import { allItems } from '@/lib/model/page';
import type { Engine } from '../../engine/engine';
import { loadSettings, type SettingFlags } from '../../settings';
import { writeResults } from '../output';
import { withEngine } from '../with-engine';

const PROGRESS_STEP_MS = 1000;

function showProgress(text: string): void {
  process.stderr.write(process.stderr.isTTY ? `\r\x1b[K${text}` : `${text}\n`);
}

async function diagnoseAgain(engine: Engine, flags: SettingFlags): Promise<void> {
  // A running `serve` read its config at start, so it is handed the present one.
  await engine.diagnosis.configure(loadSettings(flags).diagnosis);
  let sessions = 0;
  let shownAt = -Infinity;
  for (let after: string | undefined = ''; after !== undefined; ) {
    const step = await engine.diagnosis.rediagnose(after);
    sessions += step.sessions;
    after = step.next;
    if (performance.now() - shownAt < PROGRESS_STEP_MS && after !== undefined) continue;
    shownAt = performance.now();
    showProgress(`Diagnosing: ${sessions} sessions done`);
  }
  await engine.diagnosis.settle();
  if (process.stderr.isTTY) showProgress('');

  const problems = await allItems((cursor) => engine.diagnosis.problems({ cursor }));
  const findings = problems.reduce((sum, problem) => sum + problem.findings, 0);
  await writeResults([`Sessions: ${sessions}. Findings: ${findings}. Problems: ${problems.length}.\n`]);
}

export function addDiagnoseCommand(program: Command): void {
  program
    .command('diagnose')
    .description('diagnose all stored events again, with the present config')
    .action((flags: SettingFlags) => withEngine(flags, (engine) => diagnoseAgain(engine, flags)));
}
