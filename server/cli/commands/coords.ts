import type { Command } from 'commander';

export function addCoordsCommand(_program: Command): void {}
