import { isLocal } from '../probe/oauth/urls.ts';

const QUOTED = /^["'`<“‘](.*)["'`>”’]$/s;
/** A URL after other text, as in a line of JSON, a command or a Markdown link. */
const SURROUNDED = /^(?!https?:).*?(?:[\s"']|\]\()(https?:\/\/(?:[^\s"'()]|\([^\s()]*\))+)/is;

/**
 * A URL as people paste it from a config file or a chat: in quotes, with a comma after it, or without its scheme.
 * Without one it is https, except on a local address with a port, where servers rarely have a certificate.
 */
export function typedUrl(text: string | null): string {
  const pasted = (text ?? '').trim();
  const url = (SURROUNDED.exec(pasted)?.[1] ?? pasted)
    .replace(/^["']?(?:server|http)?url["']?\s*[:=]\s*(?=["']|https?:)/i, '')
    .replace(/[,;]$/, '')
    .trim()
    .replace(QUOTED, '$1')
    .trim();
  const asHttps = /^[^/?#]*:\/\//.test(url) ? null : URL.parse(`https://${url}`);
  if (!asHttps) return url;
  if (asHttps.port && asHttps.port !== '8443' && isLocal(asHttps)) return `http://${url}`;
  // A bare word is left for the caller to refuse.
  return /^[\w-]+(?:[/?#]|$)/.test(url) && asHttps.hostname !== 'localhost' ? url : `https://${url}`;
}
