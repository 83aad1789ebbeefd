import type { Command } from 'commander';

export function addTailCommand(_program: Command): void {}
