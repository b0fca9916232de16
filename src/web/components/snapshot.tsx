import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { truncate } from '../../base/text.ts';
import { nameOf } from '../../drift/parts.ts';
import type { Snapshot } from '../../drift/snapshot.ts';
import { displayText, formatCount, formatNumber } from '../format.ts';
import { Card, type Html } from './blocks.tsx';
import type { Parameter } from './parameters.ts';
import { Description, ParameterTable, textOf } from './tools.tsx';

const MAX_ENTRIES = 100;
const MAX_ARGUMENTS = 30;

const LISTS = [
  ['prompts', 'Prompts', 'prompt'],
  ['resources', 'Resources', 'resource'],
  ['resourceTemplates', 'Resource templates', 'template'],
] as const;

function argumentsOf(list: Json | undefined): Parameter[] {
  return (Array.isArray(list) ? list : [])
    .filter(isObject)
    .slice(0, MAX_ARGUMENTS)
    .map(({ name, required, description }) => ({
      name: textOf(name),
      type: 'string',
      required: required === true,
      description: textOf(description),
      limits: [],
    }));
}

function Entry({ name, entry }: { name: string; entry: JsonObject }): Html {
  const description = textOf(entry.description) || textOf(entry.title);
  const parameters = argumentsOf(entry.arguments);
  const mimeType = textOf(entry.mimeType);
  return (
    <details class="entry">
      <summary>
        <code>{displayText(name, 200)}</code>
        <span class="gist">{displayText(truncate(description, 160))}</span>
      </summary>
      <div class="stack tight">
        {description ? <Description text={displayText(description)} /> : <p class="muted">It has no description.</p>}
        {mimeType && <p class="muted small">{displayText(mimeType, 100)}</p>}
        {parameters.length > 0 && <ParameterTable parameters={parameters} />}
      </div>
    </details>
  );
}

/** A card for each part of a snapshot other than its tools. A part that is empty or unknown has none. */
export function SnapshotParts({ snapshot }: { snapshot: Partial<Omit<Snapshot, 'tools' | 'capabilities'>> }): Html {
  return (
    <>
      {LISTS.map(([part, title, noun]) => {
        const entries: JsonObject[] = snapshot[part] ?? [];
        return (
          entries.length > 0 && (
            <Card title={title} aside={formatCount(entries.length, noun)}>
              <div class="entries">
                {entries.slice(0, MAX_ENTRIES).map((entry) => (
                  <Entry name={nameOf(part, entry)} entry={entry} />
                ))}
              </div>
              {entries.length > MAX_ENTRIES && (
                <p class="muted">And {formatNumber(entries.length - MAX_ENTRIES)} more, which the API returns.</p>
              )}
            </Card>
          )
        );
      })}
      {snapshot.instructions && (
        <Card title="Instructions">
          <Description text={displayText(snapshot.instructions, 20_000)} />
        </Card>
      )}
    </>
  );
}
