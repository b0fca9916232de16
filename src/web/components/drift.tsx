import {
  type DriftItem,
  driftItems,
  itemNote,
  type LabelledWitness,
  summaryByAction,
  witnessesOf,
} from '../../drift/describe.ts';
import type { Change, Drift } from '../../drift/model/drift.ts';
import { worstFirst } from '../../drift/model/severity.ts';
import { invalidFields } from '../../service/errors.ts';
import { displayText, formatCount, formatNumber } from '../format.ts';
import { StateBadge } from './badge.tsx';
import { CodeBlock, type Html } from './blocks.tsx';

const MAX_ITEMS = 200;
const MAX_CHANGES = 30;
const CONTEXT_CHARACTERS = 160;
const CHOSEN = 'tools';
const OFFERED = 'offered';

export const describeDrift = (drift: Drift): string => summaryByAction(drift, formatNumber);

function shortened(text: string): string {
  const characters = [...text];
  if (characters.length <= 3 * CONTEXT_CHARACTERS) return text;
  return [...characters.slice(0, CONTEXT_CHARACTERS), ' […] ', ...characters.slice(-CONTEXT_CHARACTERS)].join('');
}

function WordDiff({ parts }: { parts: NonNullable<Change['wordDiff']> }): Html {
  return (
    <p class="word-diff">
      {parts.map(({ kind, text }) => {
        if (kind === 'same') return displayText(shortened(text));
        return kind === 'added' ? <ins>{displayText(text)}</ins> : <del>{displayText(text)}</del>;
      })}
    </p>
  );
}

function Witness({ caption, value }: LabelledWitness): Html {
  const line = JSON.stringify(value);
  return (
    <figure>
      <figcaption>{caption}</figcaption>
      <CodeBlock text={displayText(line.length > 80 ? JSON.stringify(value, null, 2) : line)} copy />
    </figure>
  );
}

function ChangeView({ change, withBadge }: { change: Change; withBadge: boolean }): Html {
  return (
    <li>
      <p>
        {withBadge && <StateBadge state={change.severity} />} {displayText(change.message)}{' '}
        <span class="rule" title={displayText(change.path, 300)}>
          {change.rule}
        </span>
      </p>
      {change.wordDiff && <WordDiff parts={change.wordDiff} />}
      {witnessesOf(change).map((witness) => (
        <Witness {...witness} />
      ))}
    </li>
  );
}

function ItemView({ item, choosable }: { item: DriftItem; choosable: boolean }): Html {
  const { name, severity, action, changes } = item;
  const note = itemNote(item);
  const title = <code>{displayText(name, 200)}</code>;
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
        <span class="muted">{action}</span>
        <StateBadge state={severity} />
      </div>
      {note && <p class="muted">{displayText(note)}</p>}
      {changes.length > 0 && (
        <ul class="changes">
          {changes
            .toSorted(worstFirst)
            .slice(0, MAX_CHANGES)
            .map((change) => (
              <ChangeView change={change} withBadge={change.severity !== severity} />
            ))}
          {changes.length > MAX_CHANGES && (
            <li class="muted">And {formatCount(changes.length - MAX_CHANGES, 'more change')}.</li>
          )}
        </ul>
      )}
    </li>
  );
}

/** With `choosable`, each tool has a checkbox, which `toolsChosen` reads. */
export function DriftView({ drift, choosable = false }: { drift: Drift; choosable?: boolean }): Html {
  const items = driftItems(drift);
  return (
    <ul class="drift">
      {items.slice(0, MAX_ITEMS).map((item) => (
        <ItemView item={item} choosable={choosable} />
      ))}
      {items.length > MAX_ITEMS && (
        <li class="muted">And {formatCount(items.length - MAX_ITEMS, 'more tool')}, none more severe than these.</li>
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
