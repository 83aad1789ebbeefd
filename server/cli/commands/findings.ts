import type { Command } from 'commander';

export function addFindingsCommand(_program: Command): void {}
