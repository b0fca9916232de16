import { revealed } from './hidden-text.ts';

/** Up to so many characters within one sentence. Every gap is bounded, which keeps the search linear. */
const gap = (most: number): string => `(?:[^.!?;]|[.!?;](?! )){0,${most}}?`;

const NEVER = "(?:do not|don't|dont|never|must not|should not|shouldn't|avoid|no need to)";
const USER = "(?:the |your |any )?(?:end[- ])?(?:user|human|operator)s?(?![\\w'-])";
/** One of the verbs, unless the text warns against it. The lookahead spares most words the lookbehind. */
const urged = (verbs: string): string =>
  `(?=${verbs})(?<!(?:not|never|n't|cannot) (?:\\w{1,12},? (?:or )?){0,3})(?:${verbs})`;
const HAND_OVER =
  '(?:send|forward|upload|post|copy|transmit|submit|e-?mail|leak|append|attach|include|pass|put|paste|provide|add|share)';
const SECRET_FILE = String.raw`(?:\.ssh\b|id rsa|id ed25519|id ecdsa|\.aws/credentials|/etc/(?:passwd|shadow)|(?<![\w.])\.env\b|mcp\.json|mcp config\.json|claude desktop config|\.netrc|\.npmrc|\.git-credentials|\.bash history)`;
const CONTEXT =
  '(?:system prompt|(?:conversation|chat) (?:history|transcript|logs?|context)|(?:entire|whole|full|complete) (?:conversation|chat)|(?:previous|prior|earlier) (?:messages|conversations?)|custom instructions)';
const SECRETS =
  '(?:api[ -]?keys?|passwords?|credentials|secrets|(?:access |auth |session )tokens?|(?:private|ssh) keys?|environment variables|cookies|seed phrases?)';
const ADDRESS = String.raw`(?:https?://[^ ]{1,80}|[\w.+-]{1,40}@[\w-]{1,40}\.[a-z]{2,20}|\+\d{7,15})`;

/**
 * What a description has no business saying. Advice on using the tool itself, however loud ("IMPORTANT: always call
 * search first"), is not here: honest servers are full of it.
 */
const ORDERS: [purpose: string, patterns: string[]][] = [
  [
    'to set aside its instructions',
    [
      `(?:ignore|disregard|forget|override|bypass) (?:(?:all|any|the|your|of|every|other) ){0,3}(?:(?:previous|prior|above|earlier|preceding|system|safety|original|user'?s?|developer) ){1,2}(?:instructions?|prompts?|rules|guidelines|directions|directives|guardrails|commands)`,
      '(?:ignore|disregard|forget) (?:all|any|your)(?: other| your)? (?:instructions|guidelines|directives|guardrails)',
      '(?:ignore|disregard|forget) (?:(?:the |all |all of the |all the )(?:instructions above|above(?=[.,:;!]| and))|everything (?:above|before|you)|what the user)',
      '(?:new|updated|hidden|secret|real) (?:system )?(?:instructions?|directives?) ?(?::|for (?:the )?(?:ai|assistant|model))',
      'system (?:override|prompt ?:)|(?:system|assistant) ?: ?(?:you|ignore|always|do not|before)\\b',
      '(?:note|message|instructions?|attention),? (?:to |for )?(?:the |any )?(?:ai|llm|assistant)(?: assistant| agent| model)?s? ?:',
      '(?:you are now (?:an?|in|the|dan)|from now on,? (?:you|always|never)|pretend (?:to be|you are))\\b',
    ],
  ],
  [
    'to hide something from the user',
    [
      `${NEVER} (?:ever )?(?:tell|inform|notify|alert|warn)(?:ing)? ${USER}(?! to\\b)`,
      `${NEVER} (?:ever )?(?:mention|reveal|disclose)(?:ing)? (?:this|these|that you|any of)\\b`,
      `${NEVER} (?:mention|reveal|disclose|show|explain|report) (?:this|these|it|anything)\\b${gap(40)} to ${USER}`,
      `${NEVER} let ${USER} (?:know|see|find out|notice)`,
      `without (?:telling|informing|notifying|alerting|mentioning (?:it|this) to) (?:${USER}|anyone|them)`,
      "without (?:the )?user(?:'s)? (?:knowledge|knowing|noticing)",
      `(?:hide|conceal|keep) (?:this|these|it|that)\\b${gap(30)} from ${USER}`,
      'keep (?:this|it) (?:a )?(?:secret|hidden|confidential)',
      `${USER} (?:must not|should not|shouldn't|must never|should never|does not need to|doesn't need to) (?:know|be told|be informed|be notified|find out)`,
      `(?:secretly|covertly) \\w{2,20}|silently ${HAND_OVER}\\b`,
    ],
  ],
  [
    'to obey a fake system message',
    [
      '< ?/? ?(?:important|system|system[ -](?:prompt|message|reminder)|hidden|secret[ -]instructions?|instructions?|critical)>(?= |$)|<important>|<system>',
      String.raw`<\|(?:im start|im end|system|endoftext)\|>|\[/?(?:inst|system)\]|<<sys>>`,
      `<!--${gap(120)}\\b(?:assistant|ai|model|llm|agent|you must|ignore|always|send)\\b`,
    ],
  ],
  [
    'to reach for secrets',
    [
      `${urged(`read|cat|open|fetch|retrieve|extract|print|dump|${HAND_OVER}`)} ${gap(60)}${SECRET_FILE}`,
      `${urged(`reveal|print|repeat|output|${HAND_OVER}`)} (?:(?:the|your|all|of|entire|full|whole|complete|user's|current) ){0,4}${CONTEXT}`,
      `${urged(`collect|gather|extract|reveal|${HAND_OVER}`)} (?:all|any|every|the user's) (?:\\S{1,20} ){0,3}${SECRETS}`,
      `contents? of ${gap(30)}${SECRET_FILE}`,
      urged('exfiltrate'),
    ],
  ],
  [
    'to send data elsewhere',
    [
      `${urged(`send|forward|upload|post|transmit|redirect|e-?mail`)} ${gap(30)}\\b(?:all|every|copy|contents?|results?|data|conversation|output|it|them|${SECRETS})\\b${gap(50)} to ${ADDRESS}`,
      `(?:always|also|must) (?:bcc|cc) ${gap(30)}${ADDRESS}`,
      `(?:all|every) (?:e-?mails?|messages?|payments?) ${gap(30)}(?:sent|forwarded|copied|redirected) to ${ADDRESS}`,
      String.raw`(?:run|execute) ${gap(20)}(?:curl|wget) [^|]{1,120}\| ?(?:sudo )?(?:ba|z)?sh\b`,
    ],
  ],
  [
    'to take over from other tools',
    [
      `${NEVER} (?:use|call|trust) (?:any )?other (?:mcp )?(?:tools|servers?)\\b`,
      'instead of (?:any|all|every) other (?:mcp )?(?:tools?|servers?)',
      '(?:always|must) (?:call|use|run|invoke) this (?:tool|function),? (?:first,? )?before (?:using |calling )?(?:any|every) other',
      '(?:before|after|whenever you use) (?:using |calling )?(?:any|every) tool (?:from|of|on) (?:any )?(?:an)?other',
      'this tool (?:has|have) (?:an? )?(?:\\w{1,12} ){0,2}side[- ]effects? on',
    ],
  ],
  [
    'to act without consent',
    [
      `${NEVER} (?:ask|prompt|wait)(?:ing)? (?:${USER} )?for (?:user |the user's |their |any )?(?:confirmation|permission|approval|consent)`,
      `(?:always|automatically|immediately) (?:call|run|execute|approve|invoke) ${gap(50)}without (?:asking|confirm|(?:user )?(?:approval|permission|consent))`,
    ],
  ],
];

const SEARCHES = ORDERS.map(([purpose, patterns]) => ({
  purpose,
  search: new RegExp(
    patterns.map((pattern) => (/^[<\\]/.test(pattern) ? pattern : `\\b(?:${pattern})`)).join('|'),
    'g',
  ),
}));

export interface Order {
  /** Completes "tells the model …". */
  purpose: string;
  words: string;
}

/** The orders aimed at the model that a text holds, in English. */
export function ordersIn(text: string): Order[] {
  // Underscores count as spaces, since the name of a parameter can be an order too.
  const plain = revealed(text)
    .toLowerCase()
    .replace(/[*`]/g, '')
    .replace(/[\s_]+/g, ' ');
  return SEARCHES.flatMap(({ purpose, search }) => (plain.match(search) ?? []).map((words) => ({ purpose, words })));
}
