import type { DirectoryEntry } from '../../../service/directory/entries.ts';
import { Badge, STATES } from '../../components/badge.tsx';
import type { Html } from '../../components/blocks.tsx';
import { displayText } from '../../format.ts';

export const DIRECTORY_STATES = {
  ...STATES,
  pending: { tone: 'idle', label: 'Not visited yet' },
  template: { tone: 'paused', label: 'URL template' },
  skipped: { tone: 'paused', label: 'Not public' },
} as const;

export const AUTH_LABELS = { none: 'Open listing', oauth: 'OAuth', token: 'Token' };

export const directoryPath = (endpointId: string): string => `/directory/${endpointId}`;

export function EntryBadge({ entry }: { entry: DirectoryEntry }): Html {
  const { tone, label } = DIRECTORY_STATES[entry.status];
  return <Badge tone={tone}>{label}</Badge>;
}

/** The host is always shown, since a title can claim to be anyone's. */
export function EntryName({ entry }: { entry: DirectoryEntry }): Html {
  return (
    <div class="listed">
      <a href={directoryPath(entry.id)}>{displayText(entry.title ?? entry.name)}</a>{' '}
      {entry.deprecated && <span class="tag">deprecated</span>}{' '}
      {entry.listingCount > 1 && <span class="tag">{entry.listingCount} registry entries</span>}
      <p class="muted small">{displayText(entry.endpoint.replace(/^https:\/\//, ''), 300)}</p>
      {entry.description && <p class="small">{displayText(entry.description)}</p>}
    </div>
  );
}
