import type { Change, Drift } from '../../drift/drift.ts';
import { type Severity, worstFirst } from '../../drift/severity.ts';
import { invalidFields } from '../../service/errors.ts';
import { formatNumber, plural, visible } from '../format.ts';
import { StateBadge } from './badge.tsx';
import { CodeBlock, type Html } from './blocks.tsx';

const MAX_TOOLS = 200;
const MAX_CHANGES = 30;
const CONTEXT_CHARACTERS = 160;
const CHOSEN = 'tools';
const OFFERED = 'offered';

interface ChangedTool {
  name: string;
  severity: Severity;
  what: 'added' | 'removed' | 'changed';
  note?: string;
  changes: Change[];
}

/** Every tool that a drift touches, the most severe first. */
function changedTools({ added, removed, renamed, modified, flagged }: Drift): ChangedTool[] {
  const flags = new Map(flagged.map((tool) => [tool.name, tool]));
  const notes = new Map(removed.map((name) => [name, 'Every call to it now fails.']));
  for (const { from, to } of renamed) {
    notes.set(from, `Probably renamed to ${to}.`).set(to, `Probably the new name of ${from}.`);
  }
  const tools: ChangedTool[] = [
    ...removed.map((name): ChangedTool => ({ name, severity: 'breaking', what: 'removed', changes: [] })),
    ...modified.map((tool): ChangedTool => ({ ...tool, what: 'changed' })),
    ...added.map(
      (name): ChangedTool => ({ name, severity: 'compatible', what: 'added', changes: [], ...flags.get(name) }),
    ),
  ];
  return tools.map((tool) => ({ ...tool, note: notes.get(tool.name) })).sort(worstFirst);
}

/** Such as "1 removed, 2 changed". */
export function describeDrift({ added, removed, modified }: Drift): string {
  const counts = Object.entries({ removed, changed: modified, added }).filter(([, tools]) => tools.length > 0);
  const parts = counts.map(
    ([what, { length }], index) => `${index ? formatNumber(length) : plural(length, 'tool')} ${what}`,
  );
  return parts.join(', ') || 'No change';
}

function shortened(text: string): string {
  const characters = [...text];
  if (characters.length <= 3 * CONTEXT_CHARACTERS) return text;
  return [...characters.slice(0, CONTEXT_CHARACTERS), ' […] ', ...characters.slice(-CONTEXT_CHARACTERS)].join('');
}

function WordDiff({ parts }: { parts: NonNullable<Change['wordDiff']> }): Html {
  return (
    <p class="word-diff">
      {parts.map(({ kind, text }) => {
        if (kind === 'same') return visible(shortened(text));
        return kind === 'added' ? <ins>{visible(text)}</ins> : <del>{visible(text)}</del>;
      })}
    </p>
  );
}

function Witness({ caption, value }: { caption: string; value: unknown }): Html | null {
  if (value === undefined) return null;
  const line = JSON.stringify(value);
  return (
    <figure>
      <figcaption>{caption}</figcaption>
      <CodeBlock text={visible(line.length > 80 ? JSON.stringify(value, null, 2) : line)} copy />
    </figure>
  );
}

function ChangeItem({ change, withBadge }: { change: Change; withBadge: boolean }): Html {
  return (
    <li>
      <p>
        {withBadge && <StateBadge state={change.severity} />} {visible(change.message)}{' '}
        <span class="rule" title={visible(change.path, 300)}>
          {change.rule}
        </span>
      </p>
      {change.wordDiff && <WordDiff parts={change.wordDiff} />}
      <Witness caption="This call was valid, and is now refused" value={change.witness} />
      <Witness caption="This result is now possible, and was not before" value={change.outputWitness} />
    </li>
  );
}

function ToolChanges({ tool, choosable }: { tool: ChangedTool; choosable: boolean }): Html {
  const { name, severity, what, note, changes } = tool;
  const title = <code>{visible(name, 200)}</code>;
  return (
    <li class={severity}>
      <div class="changed-tool">
        {choosable ? (
          <label>
            <input type="checkbox" name={CHOSEN} value={JSON.stringify(name)} checked /> {title}
            <input type="hidden" name={OFFERED} />
          </label>
        ) : (
          title
        )}
        <span class="muted">{what}</span>
        <StateBadge state={severity} />
      </div>
      {note && <p class="muted">{visible(note)}</p>}
      {changes.length > 0 && (
        <ul class="changes">
          {changes
            .toSorted(worstFirst)
            .slice(0, MAX_CHANGES)
            .map((change) => (
              <ChangeItem change={change} withBadge={change.severity !== severity} />
            ))}
          {changes.length > MAX_CHANGES && (
            <li class="muted">And {plural(changes.length - MAX_CHANGES, 'more change')}.</li>
          )}
        </ul>
      )}
    </li>
  );
}

/** With `choosable`, each tool has a checkbox, which `toolsChosen` reads. */
export function DriftView({ drift, choosable = false }: { drift: Drift; choosable?: boolean }): Html {
  const tools = changedTools(drift);
  return (
    <ul class="drift">
      {tools.slice(0, MAX_TOOLS).map((tool) => (
        <ToolChanges tool={tool} choosable={choosable} />
      ))}
      {tools.length > MAX_TOOLS && (
        <li class="muted">And {plural(tools.length - MAX_TOOLS, 'more tool')}, none more severe than these.</li>
      )}
    </ul>
  );
}

/** Undefined when no tool was unticked. Names travel as JSON, since a form would alter their line breaks. */
export function toolsChosen(form: URLSearchParams): unknown[] | undefined {
  const chosen = form.getAll(CHOSEN);
  if (chosen.length === form.getAll(OFFERED).length) return undefined;
  try {
    return chosen.map((name) => JSON.parse(name));
  } catch {
    throw invalidFields({ [CHOSEN]: 'holds a name that this page did not offer' });
  }
}
