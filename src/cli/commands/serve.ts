import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { CONFIG_FILE, type ServeSettings } from '../../hosts/node/settings.ts';
import { contactOption, crawlOption, registryOption } from '../crawl/options.ts';
import { dbOption, envOption, logLevelOption, networkOptions, wholeNumber } from '../env-options.ts';
import { examples } from '../help.ts';
import { stopSignal } from '../stop-signal.ts';
import { notice } from '../terminal.ts';
import { httpUrl, publicUrl } from '../url-arguments.ts';

/**
 * Closed sockets stay in the heap until a full garbage collection, and on a large machine V8 lets the heap grow
 * fourfold between collections. This is not set at launch, because changing a V8 flag makes Node recompile its built-in
 * modules, which would slow every command.
 */
async function limitHeapGrowth(): Promise<void> {
  (await import('node:v8')).setFlagsFromString('--heap-growing-percent=100');
}

async function serve(settings: ServeSettings): Promise<void> {
  const stopped = stopSignal();
  const { startServer } = await import('../../hosts/node/server.ts');
  await limitHeapGrowth();
  const { service, stop } = await startServer({
    config: existsSync(CONFIG_FILE) ? CONFIG_FILE : undefined,
    ...settings,
  });
  const { firstLoginLink } = await import('../../service/sessions.ts');
  const link = await firstLoginLink(service);
  if (link) notice(`\nOpen this link to log in. It works once, within an hour:\n\n  ${link}\n`);
  await stopped;
  service.log.info({}, 'stopping');
  await stop();
  service.log.info({}, 'stopped');
}

export function register(program: Command): void {
  const command = program.command('serve').description('Run the service: HTTP API, MCP server and monitors');
  const options = [
    ...networkOptions(8787),
    dbOption(),
    envOption('--config <file>', `monitors, channels and plans (default: ${CONFIG_FILE}, if it is here)`),
    envOption(
      '--host-concurrency <number>',
      'the most checks of your own monitors in flight to one host (default: 1024)',
    ).argParser(wholeNumber(1e6, 1)),
    envOption('--proxy <url>', 'an http or https proxy for your own monitors and channels; NO_PROXY lists exceptions'),
    envOption('--trust-proxy <hops>', 'how many proxies append to X-Forwarded-For').argParser(wholeNumber(20)),
    envOption('--public-url <url>', 'where people and agents reach the service').argParser(publicUrl),
    envOption('--rate-limit <number>', 'requests a minute from one address; 0 for no limit (default: 600)').argParser(
      wholeNumber(1e9),
    ),
    crawlOption(),
    contactOption(),
    registryOption(),
    envOption('--canary-url <url>', 'while this fails too, a failed check is lost coverage').argParser(httpUrl),
    envOption('--heartbeat-url <url>', 'fetched each minute that the scheduler is healthy').argParser(httpUrl),
    envOption('--smtp-url <url>', 'the mail relay for e-mail channels: smtp://user:password@host:587'),
    envOption('--mail-from <address>', 'the sender of what goes through that relay'),
    logLevelOption(),
  ];
  for (const option of options) command.addOption(option);
  command
    .addHelpText(
      'after',
      examples({
        serve: 'On this machine, with a SQLite file in this folder',
        'serve --host 0.0.0.0 --trust-proxy 1 --public-url https://lookout.example.com': 'Behind a reverse proxy',
      }),
    )
    .action(serve);
}
