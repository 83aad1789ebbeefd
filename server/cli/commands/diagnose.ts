import type { Command } from 'commander';

export function addDiagnoseCommand(_program: Command): void {}
