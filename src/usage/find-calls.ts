// Finds the tool calls in a stream of text, however other records wrap them.
import { isObject, parseOrUndefined } from '../base/json.ts';
import { callInDamaged, callsIn, MAY_BE_CALL, MAY_BE_RECORD, MAY_HOLD_CALL, type RecordedCall } from './formats.ts';
import { type Fragment, FragmentScanner } from './fragments.ts';

interface FoundCall {
  /** Undefined if not even its name could be read. */
  call: RecordedCall | undefined;
  /** It is not valid JSON, so its arguments are unknown. */
  isDamaged: boolean;
  line: number;
  /** The length of its record. */
  size: number;
}

/** Returns the scanner to write the text to. */
export function findCalls(onCall: (found: FoundCall) => void): FragmentScanner {
  const scanner = new FragmentScanner(search);

  function search(fragment: Fragment): void {
    const { start, end, line, isString, inner } = fragment;
    const text = scanner.text(start, end);
    if (!MAY_HOLD_CALL.test(text)) return;
    const ownText = scanner.ownText(fragment);
    if (isString || MAY_BE_RECORD.test(ownText)) {
      const size = text.length;
      const value = parseOrUndefined(isString ? `"${text}` : text);
      const calls = isObject(value) ? callsIn(value) : undefined;
      for (const call of calls ?? []) onCall({ call, isDamaged: false, line, size });
      if (calls) return;
      if (typeof value === 'string') {
        const embedded = findCalls((found) => onCall({ ...found, line }));
        embedded.write(value);
        embedded.end();
      } else if (value === undefined && MAY_BE_CALL.test(ownText)) {
        onCall({ call: callInDamaged(text), isDamaged: true, line, size });
      }
    }
    for (const each of inner) search(each);
  }

  return scanner;
}
