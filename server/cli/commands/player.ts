import type { Command } from 'commander';

export function addPlayerCommand(_program: Command): void {}
