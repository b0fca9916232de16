import { limitExceeded, type NetError } from './errors.ts';
import type { HeaderMap, ResponseListener } from './network.ts';

/** Bytes that may still be read, shared by every reply that counts against it. */
export interface ByteBudget {
  left: number;
  /** Names the limit, as in "16 MiB in all". */
  name: string;
}

export function byteBudget(bytes: number, scope: string): ByteBudget {
  const size = bytes >= 2 ** 20 ? `${bytes / 2 ** 20} MiB` : `${bytes / 1024} KiB`;
  return { left: bytes, name: `${size} ${scope}` };
}

export function spend(budget: ByteBudget, bytes: number): NetError | null {
  budget.left -= bytes;
  return budget.left < 0 ? limitExceeded(budget.name) : null;
}

const utf8 = new TextDecoder();

export function decodeChunks(chunks: readonly Uint8Array[]): string {
  if (chunks.length === 1) return utf8.decode(chunks[0]);
  const whole = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    whole.set(chunk, offset);
    offset += chunk.length;
  }
  return utf8.decode(whole);
}

/** One request in flight, and then its reply. */
export class Exchange implements ResponseListener {
  status = 0;
  headers: HeaderMap = {};
  /** Settles when the status and headers are here. */
  readonly head: Promise<void>;
  /** Resolves when the request no longer occupies its connection, however it ended. */
  readonly over: Promise<void>;
  isOver = false;
  /** A `100 Continue` came before the response. */
  hadContinue = false;
  dropConnection: () => void = () => {};

  private headWaiter!: { resolve(): void; reject(error: Error): void };
  private markOver!: () => void;
  private failure: Error | null = null;
  private unread: Uint8Array[] = [];
  private consume: (chunk: Uint8Array) => void = (chunk) => this.unread.push(chunk);

  constructor(
    readonly url: URL,
    private readonly budget: ByteBudget,
  ) {
    this.head = new Promise((resolve, reject) => {
      this.headWaiter = { resolve, reject };
    });
    this.over = new Promise((resolve) => {
      this.markOver = resolve;
    });
  }

  /** The media type in lower case, without its parameters. */
  get contentType(): string {
    return (this.headers['content-type'] ?? '').split(/[;,]/, 1)[0]?.trim().toLowerCase() ?? '';
  }

  /** Hands over the body piece by piece, until it ends or `onChunk` returns true. The rest is then thrown away. */
  read(onChunk: (chunk: Uint8Array) => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      this.consume = (chunk) => {
        try {
          if (!onChunk(chunk)) return;
          this.ignoreRest();
          resolve();
        } catch (error) {
          this.ignoreRest();
          reject(error);
          this.abort(error as Error);
        }
      };
      for (const chunk of this.unread.splice(0)) this.consume(chunk);
      this.over.then(() => (this.failure ? reject(this.failure) : resolve()));
    });
  }

  async text(): Promise<string> {
    await this.over;
    if (this.failure) throw this.failure;
    return decodeChunks(this.unread.splice(0));
  }

  ignoreRest(): void {
    this.unread = [];
    this.consume = () => {};
  }

  /** Ends the exchange now. Without an error, a reader sees the body as complete. */
  abort(error: Error | null): void {
    if (this.isOver) return;
    this.dropConnection();
    this.finish(error);
  }

  onContinue(): void {
    this.hadContinue = true;
  }

  onHead(status: number, headers: HeaderMap): void {
    this.status = status;
    this.headers = headers;
    this.headWaiter.resolve();
  }

  onData(chunk: Uint8Array): void {
    if (this.isOver) return;
    const exceeded = spend(this.budget, chunk.length);
    if (exceeded) this.abort(exceeded);
    else this.consume(chunk);
  }

  onEnd(): void {
    this.finish(null);
  }

  onError(error: Error): void {
    this.finish(error);
  }

  private finish(error: Error | null): void {
    if (this.isOver) return;
    this.isOver = true;
    this.failure = error;
    if (error) this.headWaiter.reject(error);
    this.markOver();
  }
}
