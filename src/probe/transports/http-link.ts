import { unlessAborted } from '../abort.ts';
import { CLEAN_UP_MS } from '../limits.ts';
import type { Channel, ChannelOptions, Link } from './channel.ts';
import { HttpEndpoint } from './http-endpoint.ts';
import { openLegacySse } from './legacy-sse.ts';
import { StreamableChannel } from './streamable-http.ts';

/** Opens the channels of one check over HTTP, and closes their sessions at its end. */
export class HttpLink extends HttpEndpoint implements Link {
  readonly transport = 'streamable-http';
  private readonly channels: StreamableChannel[] = [];

  open(options: ChannelOptions = {}): Channel {
    const channel = new StreamableChannel(this, options);
    this.channels.push(channel);
    return channel;
  }

  openEventStream(): Promise<Channel> {
    // An earlier try may still hold one of the host's few slots for streams.
    this.closeEventStream();
    return openLegacySse(this);
  }

  closeEventStream(): void {
    this.client.drop(({ occupancy }) => occupancy === 'lasting');
  }

  /** Closes every session that the server opened, however the check ended. It has its own timeout. */
  async closeSessions(signal: AbortSignal | undefined): Promise<void> {
    this.isClosing = true;
    const open = this.channels.filter((channel) => channel.hasSession || channel.opening);
    if (open.length === 0) return;
    this.client.drop((request) => request.occupancy !== undefined);
    // An `initialize` that is still in flight gets the rest of the check's time to return its session id.
    const openings = open.flatMap((channel) => channel.opening ?? []);
    if (openings.length > 0) await unlessAborted(signal, () => Promise.allSettled(openings)).catch(() => {});
    this.client.resetTimeout(CLEAN_UP_MS);
    await Promise.allSettled(open.map((channel) => channel.closeSession()));
  }
}
