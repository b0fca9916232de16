import {
  type DriftItem,
  driftItems,
  type ItemChange,
  itemNote,
  type LabelledWitness,
  summaryByAction,
  witnessesOf,
} from '../../drift/describe.ts';
import type { Change, Drift } from '../../drift/model/drift.ts';
import { invalidFields } from '../../service/errors.ts';
import { capitalize, displayText, formatCount, formatNumber } from '../format.ts';
import { STATES, StateBadge } from './badge.tsx';
import { CodeBlock, type Html } from './blocks.tsx';

const MAX_ITEMS = 200;
const MAX_CHANGES = 30;
/** New text is what a reviewer accepts, so much more of it is shown than of other remote text. */
const MAX_TEXT_LENGTH = 50_000;
const CONTEXT_CHARACTERS = 160;
const CHOSEN = 'tools';
const OFFERED = 'offered';

export const describeDrift = (drift: Drift): string => capitalize(summaryByAction(drift, formatNumber));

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
        return kind === 'added' ? <ins>{displayText(text, MAX_TEXT_LENGTH)}</ins> : <del>{displayText(text)}</del>;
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

function ChangeView({ change, withBadge }: { change: ItemChange; withBadge: boolean }): Html {
  return (
    <li>
      <p>
        {withBadge && <StateBadge state={change.label} />} {displayText(change.message)}{' '}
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

function ItemView({ item, unticked }: { item: DriftItem; unticked: ReadonlySet<string> | undefined }): Html {
  const { id, part, label, action, changes } = item;
  const note = itemNote(item);
  // Whoever accepts an item must be able to read all of it.
  const maxChanges = unticked ? Infinity : MAX_CHANGES;
  const title = <code>{displayText(item.title, 200)}</code>;
  return (
    <li class={STATES[label].tone}>
      <div class="changed-tool">
        {/* A client is affected by the other items, and is accepted with them. */}
        {unticked && part !== 'clients' ? (
          <label>
            <input type="checkbox" name={CHOSEN} value={JSON.stringify(id)} checked={!unticked.has(id)} /> {title}
            <input type="hidden" name={OFFERED} value={JSON.stringify(id)} />
          </label>
        ) : (
          title
        )}
        <span class="muted">{part === 'clients' ? 'client' : action}</span>
        <StateBadge state={label} />
      </div>
      {note && <p class="muted">{displayText(note)}</p>}
      {changes.length > 0 && (
        <ul class="changes">
          {changes.slice(0, maxChanges).map((change) => (
            <ChangeView change={change} withBadge={change.label !== label} />
          ))}
          {changes.length > maxChanges && (
            <li class="muted">And {formatCount(changes.length - maxChanges, 'more change')}.</li>
          )}
        </ul>
      )}
    </li>
  );
}

/** With `unticked`, each item has a checkbox, which `readChoices` reads. */
export function DriftView({ drift, unticked }: { drift: Drift; unticked?: ReadonlySet<string> }): Html {
  const items = driftItems(drift);
  return (
    <ul class="drift">
      {items.slice(0, MAX_ITEMS).map((item) => (
        <ItemView item={item} unticked={unticked} />
      ))}
      {items.length > MAX_ITEMS && (
        <li class="muted">
          And {formatCount(items.length - MAX_ITEMS, 'more item')}, none more severe than these.
          {unticked && ' They are accepted too, unless you untick one above.'}
        </li>
      )}
    </ul>
  );
}

/** Remote names travel as JSON, since a form would alter their line breaks. */
export function readJsonTexts(form: URLSearchParams, name: string): string[] {
  try {
    return form.getAll(name).map((text) => String(JSON.parse(text)));
  } catch {
    throw invalidFields({ [name]: 'holds a name that this page did not offer' });
  }
}

/** The ids of the items that were ticked, and of those that were not. */
export function readChoices(form: URLSearchParams): { ticked: Set<string>; unticked: Set<string> } {
  const ticked = new Set(readJsonTexts(form, CHOSEN));
  return { ticked, unticked: new Set(readJsonTexts(form, OFFERED).filter((id) => !ticked.has(id))) };
}
