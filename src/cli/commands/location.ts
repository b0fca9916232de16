import type { Command } from 'commander';
import type { LocationSettings } from '../../hosts/node/settings.ts';
import { envOption, logLevelOption, networkOptions } from '../env-options.ts';
import { examples } from '../help.ts';
import { stopSignal } from '../stop-signal.ts';
import { httpUrl } from '../url-arguments.ts';

async function location(settings: LocationSettings): Promise<void> {
  const stopped = stopSignal();
  const { startLocation } = await import('../../hosts/node/location.ts');
  const { stop } = await startLocation(settings, process.env.LOOKOUT_LOCATION_SECRET);
  await stopped;
  await stop();
}

export function register(program: Command): void {
  const command = program
    .command('location')
    .description('Make checks from here for a service that knows LOOKOUT_LOCATION_SECRET');
  const options = [
    ...networkOptions(8788),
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
