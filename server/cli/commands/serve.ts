import type { Command } from 'commander';
import { DEFAULT_PORT } from '@/lib/agent/options';
import { loadSettings, type SettingFlags } from '../../settings';
import { stopSignal } from '../stop-signal';

export function addServeCommand(program: Command): void {
  program
    .command('serve')
    .description('run the collector and the dashboard')
    .option('--host <host>', 'the address to listen on (default: 127.0.0.1)')
    .option('--port <port>', `the port to listen on; 0 takes a free one (default: ${DEFAULT_PORT})`)
    .option('--public-url <url>', 'where people reach the dashboard, if through a proxy')
    .option('--allowed-hosts <names>', 'further host names to answer to, with commas between')
    .option('--trust-proxy', "believe a proxy's X-Forwarded-* headers")
    .option('--retention-days <days>', 'delete recordings that arrived longer ago (default: 30)')
    .option('--retention-gb <gigabytes>', 'delete the oldest recordings to stay under this size')
    .option('--log-level <level>', 'debug, info, warn, error or silent (default: warn)')
    .action(async (flags: SettingFlags) => {
      const settings = loadSettings(flags);
      const stopped = stopSignal();
      const { serve } = await import('../../serve');
      const collector = await serve(settings);
      console.log(`Isotrace is at ${collector.url}`);
      console.error(`Data folder: ${settings.dataDir}`);
      await stopped;
      await collector.close();
    });
}
