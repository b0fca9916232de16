import { InvalidArgumentError } from 'commander';

export function publicUrl(text: string): string {
  if (!/^https?:\/\/[^?#@]+$/i.test(text) || !URL.canParse(text)) {
    throw new InvalidArgumentError('Give a URL such as https://lookout.example.com.');
  }
  return new URL(text).href.replace(/\/+$/, '');
}

export function httpUrl(text: string): URL {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new InvalidArgumentError('Give an http or https URL without credentials.');
  }
  return url;
}
