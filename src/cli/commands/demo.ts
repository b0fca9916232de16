import type { Command } from 'commander';
import type { DemoSettings } from '../../hosts/node/demo/demo.ts';
import { envOption, wholeNumber } from '../env-options.ts';
import { publicUrl } from '../url-arguments.ts';

export function register(program: Command): void {
  program
    .command('demo')
    .description('Watch sample servers fail, recover and drift, with no network and nothing to set up')
    .addOption(envOption('--host <address>', 'the address of the dashboard').default('127.0.0.1'))
    .addOption(envOption('--port <number>', 'its port; 0 for any').default(8787).argParser(wholeNumber(65_535)))
    .addOption(envOption('--public-url <url>', 'where your browser reaches it, for links').argParser(publicUrl))
    .action(async (settings: DemoSettings) => (await import('../demo/run-demo.ts')).runDemo(settings));
}
