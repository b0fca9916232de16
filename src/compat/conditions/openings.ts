import type { ClientView } from '../view.ts';
import { type Condition, condition, fromFinding } from './condition.ts';

export const openingRefused: Condition = {
  topic: 'opening',
  problem: 'The server fails what this client sends when it connects.',
  fix: 'Accept what the specification lets a client send, and ignore capabilities and fields that you do not know. Add --verbose to connect to see the requests.',
  find({ opening }) {
    if (!opening?.failure) return null;
    const { step, message } = opening.failure;
    return { detail: message.includes(step) ? message : `At ${step}: ${message}` };
  },
};

const wasRead = ({ evidence, era }: ClientView): boolean => evidence.eras[era] === 'works';

export const openingUntried: Condition = {
  ...condition(
    'opening-untried',
    'What this client sends when it connects was not tried.',
    'Run connect. If this is its answer, the server limits sessions or does not close them, or the time ran out: name up to three clients, or give a longer timeout.',
    (view) => wasRead(view) && !view.opening,
  ),
  incidental: true,
};

export const namelessTools = condition(
  'nameless',
  'The tool list has entries without a name.',
  'Give every tool a name.',
  ({ opening }) => opening?.skippedTools,
);

export const resumedAfterBreak = condition(
  'stream-break',
  'The connection breaks before a reply has come, and its stream has to be resumed.',
  'End the response properly when you close a stream early. A proxy may be cutting it.',
  ({ opening }) => opening?.resumedAfterBreak,
);

export const getRefused = fromFinding('get-refused');
export const getNotAStream = fromFinding('get-not-a-stream');
export const headersTooLarge = fromFinding('headers-too-large');
export const unaskedContinue = fromFinding('unasked-continue');
export const notificationUnended = fromFinding('notification-unended');
