import type { Html } from '../../components/blocks.tsx';
import { useLinkWith } from '../../components/pager.tsx';
import { displayText } from '../../format.ts';

/** Each label links to the monitors that have it. */
export function Labels({ labels }: { labels: Record<string, string> }): Html {
  return (
    <>
      {Object.entries(labels).map(([key, value]) => [
        <a class="tag label" href={`/monitors?${new URLSearchParams({ label: `${key}:${value}` })}`}>
          {displayText(`${key}: ${value}`)}
        </a>,
        ' ',
      ])}
    </>
  );
}

/** Says which label a list is narrowed to, and links to the whole list. */
export function LabelFilter({ label }: { label: string | undefined }): Html | null {
  const linkWith = useLinkWith();
  if (!label) return null;
  return (
    <p class="muted">
      With the label <strong>{displayText(label, 200)}</strong>.{' '}
      <a href={linkWith({ label: null, cursor: null })}>Show all</a>
    </p>
  );
}
