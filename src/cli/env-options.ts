import { InvalidArgumentError, Option } from 'commander';
import { parseRanges } from '../net/address.ts';

/** A flag that a `LOOKOUT_…` variable can set too: `--public-url` has `LOOKOUT_PUBLIC_URL`. */
export function envOption(flags: string, description: string): Option {
  const option = new Option(flags, description);
  const name = `LOOKOUT_${option.name().toUpperCase().replaceAll('-', '_')}`;
  // Compose files and CI pass an unset variable on as empty text.
  return process.env[name] === '' ? option : option.env(name);
}

export function dbOption(): Option {
  return envOption('--db <file|url>', 'a SQLite file or a postgres:// URL').default('mcp-lookout.db');
}

/** Where `serve` and `location` listen, and what they may reach. */
export function networkOptions(port: number): Option[] {
  return [
    envOption('--host <address>', 'the address to listen on').default('127.0.0.1'),
    envOption('--port <number>', 'the port to listen on').default(port).argParser(wholeNumber(65_535)),
    envOption('--allow-private <cidr,…>', 'private ranges that trusted tenants may reach').argParser(parseRanges),
  ];
}

export function logLevelOption(): Option {
  return envOption('--log-level <level>', 'the least that is logged')
    .choices(['debug', 'info', 'warn', 'error'])
    .default('info');
}

export function wholeNumber(max: number, min = 0): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text.trim()) || Number(text) < min || Number(text) > max)
      throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
    return Number(text);
  };
}
