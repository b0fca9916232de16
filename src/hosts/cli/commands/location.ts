import type { Command } from 'commander';
import { parseRanges } from '../../../net/address.ts';
import type { LocationSettings } from '../../node/settings.ts';
import { examples } from '../help.ts';
import { envOption, logLevelOption, wholeNumber } from '../store-options.ts';
import { httpUrl } from '../url-arguments.ts';
import { stopSignal } from './serve.ts';

async function location(settings: LocationSettings): Promise<void> {
  const stopped = stopSignal();
  const { startLocation } = await import('../../node/location.ts');
  const { stop } = await startLocation(settings, process.env.LOOKOUT_LOCATION_SECRET);
  await stopped;
  await stop();
}

export function register(program: Command): void {
  const command = program
    .command('location')
    .description('Make checks from here for a service that knows LOOKOUT_LOCATION_SECRET');
  const options = [
    envOption('--host <address>', 'the address to listen on').default('127.0.0.1'),
    envOption('--port <number>', 'the port to listen on').default(8788).argParser(wholeNumber(65_535)),
    envOption('--allow-private <cidr,…>', 'private ranges that trusted tenants may reach').argParser(parseRanges),
    envOption('--canary-url <url>', 'while this fails too, a failed check has no vote').argParser(httpUrl),
    logLevelOption(),
  ];
  for (const option of options) command.addOption(option);
  command
    .addHelpText(
      'after',
      examples({
        location: 'Behind a reverse proxy on this machine, which adds https',
        'location --host 10.0.0.5 --allow-private 10.0.0.0/8': 'Inside a private network',
      }),
    )
    .action(location);
}
