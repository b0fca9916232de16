import type { Transform } from 'node:stream';
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib';

/** As in Node's `fetch`, which the official clients use. */
const MAX_CODINGS = 5;

// Like `fetch`, these take a body that lacks its trailer.
const unzip = (): Transform => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
const unbrotli = (): Transform => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH });

const DECOMPRESSORS = new Map([
  ['gzip', unzip],
  ['x-gzip', unzip],
  ['deflate', unzip],
  ['br', unbrotli],
]);

/** The streams that undo a `Content-Encoding`, in the order to pipe them. None if it names anything unknown. */
export function decompressorsFor(encoding: string | undefined): Transform[] {
  const codings = encoding?.toLowerCase().split(',') ?? [];
  const factories = codings.flatMap((coding) => DECOMPRESSORS.get(coding.trim()) ?? []);
  return factories.length === codings.length && factories.length <= MAX_CODINGS
    ? factories.reverse().map((make) => make())
    : [];
}
