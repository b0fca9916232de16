import type { Definitions } from './definition.ts';

export const SNAPSHOT_FINDINGS = {
  'list-unreadable': [
    'warning',
    'A part of the server could not be read, so a change in it would go unseen.',
    'Answer the list request of each capability that the server declares, or stop declaring it.',
  ],
  'no-tools-listed': [
    'warning',
    'The server declares tools but lists none, which often means that it refused a key.',
    'Check the credentials. A server without tools should not declare the capability.',
  ],
  'prompt-injection': [
    'warning',
    'Text that reaches the model looks like prompt injection.',
    'Read that text before you connect a model to this server.',
  ],
  'client-capabilities-refused': [
    'warning',
    'The server refuses a client that offers elicitation, sampling and roots, so it was read without them.',
    'Ignore client capabilities, and fields in them, that the server does not know.',
  ],
} as const satisfies Definitions;
