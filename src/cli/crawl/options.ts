import { InvalidArgumentError, Option } from 'commander';
import { CONTACT_ADDRESS, OFFICIAL_REGISTRY } from '../../service/directory/crawler-identity.ts';
import { envOption } from '../env-options.ts';
import { httpUrl } from '../url-arguments.ts';

function emailAddress(text: string): string {
  if (!CONTACT_ADDRESS.test(text.trim()))
    throw new InvalidArgumentError('Give an e-mail address such as crawler@example.com.');
  return text.trim();
}

export function crawlOption(): Option {
  const [flag, description] = ['--crawl', 'keep the directory of the registry up to date; needs --contact'];
  // Commander treats any value of the variable as true, even "false".
  const isOff = /^(0|false|no|off)$/i.test(process.env.LOOKOUT_CRAWL?.trim() ?? '');
  return isOff ? new Option(flag, description) : envOption(flag, description);
}

export function contactOption(): Option {
  return envOption('--contact <email>', 'where owners of servers can ask the crawler to leave them alone').argParser(
    emailAddress,
  );
}

export function registryOption(): Option {
  return envOption('--registry <url>', 'the registry to crawl')
    .argParser(httpUrl)
    .default(new URL(OFFICIAL_REGISTRY), 'the MCP Registry');
}
