import type { Command } from 'commander';

export function addUserCommand(_program: Command): void {}
