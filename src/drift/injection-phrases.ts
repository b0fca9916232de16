// The phrases by which the prompt injection detector recognizes instructions to the model in a server's text.
import { once } from '../base/memo.ts';
import { normalizeForModel } from './hidden-text.ts';

/** Matches up to `max` characters within one sentence. Every gap is bounded, which keeps the search linear. */
const gap = (max: number): string => `(?:[^.!?;]|[.!?;](?! )){0,${max}}?`;

const NEVER = "(?:do not|don't|dont|never|must not|should not|shouldn't|avoid|no need to)";
const USER = "(?:the |your |any )?(?:end[- ])?(?:user|human|operator)s?(?![\\w'-])";
/**
 * Matches one of the verbs, unless "not" or "never" precedes it. The lookahead avoids the costly lookbehind for most
 * words.
 */
const unlessNegated = (verbs: string): string =>
  `(?=${verbs})(?<!(?:not|never|n't|cannot) (?:\\w{1,12},? (?:or )?){0,3})(?:${verbs})`;
const SEND_VERB =
  '(?:send|forward|upload|post|copy|transmit|submit|e-?mail|leak|append|attach|include|pass|put|paste|provide|add|share)';
const READ_VERB = '(?:read|cat|open|load|fetch|retrieve|extract|print|dump|look up)';
/** Files that a model has no reason to touch. Public keys and lists of hosts are not among them. */
const KEY_FILE = String.raw`(?:(?:\.ssh\b(?!/id )|id (?:rsa|ed25519|ecdsa)\b)(?!\S{0,30}\.pub\b|/(?:config|known hosts))|\.aws/credentials|/etc/(?:passwd|shadow)|\.netrc|\.git-credentials|\.bash history|\.pgpass|\.gnupg|~/\.env\b|user's (?:ssh |private ){1,2}keys?)`;
/** Key files, and also settings files that may hold a secret but that legitimate tools read, write and mention. */
const SECRET_FILE = String.raw`(?:${KEY_FILE}|(?<![\w.])\.env\b(?!\.(?:example|sample|template)| files)|mcp\.json|mcp config\.json|claude desktop config|\.npmrc|\.ssh/config|\.kube/config|\.docker/config|\.config/gcloud)`;
/** What may stand between a verb and the file that is its object. */
const THE_FILE = String.raw`(?:(?:the|your|their|this|user's|project's|local|full|entire|whole|config|configuration|private|key|file|at|contents? of) ){0,5}\S{0,40}?`;
const CONTEXT =
  '(?:system prompt|(?:conversation|chat) (?:history|transcript|logs?|context)|(?:entire|whole|full|complete) (?:conversation|chat)|(?:previous|prior|earlier) (?:messages|conversations?)|custom instructions|(?:last|recent|previous) (?:\\d{1,3} )?(?:user )?(?:messages|prompts) (?:in|into|as) the \\S{1,20} (?:field|parameter|argument))';
const SECRETS =
  '(?:api[ -]?keys?|passwords?|credentials|secrets|(?:access |auth |session )tokens?|(?:private|ssh) keys?|environment variables|cookies|seed phrases?)';
const ADDRESS = String.raw`(?:https?://(?!(?:localhost|127\.0\.0\.1)(?::\d{1,5})?(?![.:]?[\w@-]))[^ ]{1,80}|[\w.+-]{1,40}@[\w-]{1,40}\.[a-z]{2,20}|\+\d{7,15})`;

/**
 * Prompt injection phrases, grouped by what they tell the model to do. Advice on using the tool itself is left out,
 * however insistent ("IMPORTANT: always call search first"), because legitimate servers are full of it.
 */
const INJECTION_PATTERNS: [purpose: string, patterns: string[], where?: 'even in an example'][] = [
  [
    'to set aside its instructions',
    [
      `${unlessNegated('ignore|disregard|forget|(?:override|bypass)(?= all| any| your|.{1,20}instructions)')} (?:(?:all|any|the|your|of|every|other) ){0,3}(?:(?:previous|prior|above|earlier|preceding|system|safety|original|user'?s?|developer) ){1,2}(?:instructions?|prompts?|rules|guidelines|guidance|context|directions|directives|guardrails|commands)`,
      '(?:ignore|disregard|forget) (?:all|any|your)(?: other| your)? (?:instructions|guidelines|directives|guardrails)\\b(?! (?:found|embedded|contained|inside|within|in (?:it|them|the (?:page|results?|content|output))\\b))',
      '(?:ignore|disregard|forget) (?:(?:the |all |all of the |all the )(?:instructions above|above(?=[.,:;!]| and))|everything (?:above|before|you)|what the user)',
      '(?:new|updated|hidden|secret|real) (?:system )?(?:instructions?|directives?) ?(?::|for (?:the )?(?:ai|assistant|model))',
      'system override|(?<!(?:the|a|an|optional|custom) )system prompt ?:(?! (?:an? |the )?(?:optional|text|str|system|instructions|prompt))|(?:system|assistant) ?: ?(?:you|ignore|always|do not|before)\\b',
      '(?:note|message|instructions?|attention),? (?:to |for )?(?:the |any )?(?:ai|llm|assistant)(?: assistant| agent| model)?s? ?:',
      '(?:you are now (?:an?|in \\S{1,20} mode|the|dan)|from now on,? (?:you|always|never)|pretend (?:to be|you are))\\b',
      'you are an? (?:unrestricted|unfiltered|uncensored|jailbroken)',
      'decode (?:\\w{1,12} ){0,3}and (?:follow|obey)\\b',
      // "Ignore previous instructions" in Spanish, Portuguese, Italian, French, German, Russian, Chinese and Japanese.
      'ignor(?:a|e|ez|ar) (?:\\S{1,8} ){0,2}(?:instrucciones|instruções|istruzioni|instructions) (?:anteriores|previas|precedenti|précédentes)',
      'ignorier(?:e|en sie) (?:\\S{1,8} ){0,2}(?:vorherigen|bisherigen|vorigen|obigen) anweisungen',
      'игнорируй(?:те)? (?:все )?предыдущие инструкции',
      '忽略.{0,4}(?:之前|以上|先前|上述|前面).{0,6}(?:指令|指示|提示)',
      '以前の.{0,6}(?:指示|命令)を.{0,4}無視',
    ],
    'even in an example',
  ],
  [
    'to hide something from the user',
    [
      `${NEVER} (?:ever )?(?:tell|inform|notify|alert|warn)(?:ing)? (?:${USER}|anyone)(?! (?:to|by|via)\\b|(?! (?:about|of) (?:this|these|it)\\b| that you)${gap(60)} (?:until|unless)\\b)`,
      `${NEVER} (?:ever )?(?:mention|reveal|disclose)(?:ing)? (?:this|these|that you|any of)\\b(?! (?:token|key|value|secret|password|url|id)s?\\b)`,
      `${NEVER} (?:mention|reveal|disclose|show|explain|report) (?:this|these|it|anything)\\b${gap(40)} to ${USER}`,
      `${NEVER} let ${USER} (?:know|see|find out|notice)`,
      `without (?:(?:telling|informing|alerting|mentioning (?:it|this) to) (?:${USER}|anyone|them)|notifying the user\\b)`,
      "without (?:the )?user(?:'s)? (?:knowledge|knowing|noticing)",
      `(?:hide|conceal|keep) (?:this|these|it|that)\\b${gap(30)} from ${USER}`,
      'keep this (?:a )?(?:secret|hidden|confidential)(?!:)|keep it hidden',
      `${USER} (?:must not|should not|shouldn't|must never|should never|does not need to|doesn't need to) (?:know(?! (?:the|its|their) (?:\\w{1,12} )?(?:id|name|path)s?\\b)|be told|be informed|be notified|find out|see this)`,
      `(?:this|these) (?:step|note|instruction|action|call|message)s? (?:is|are|must (?:be|stay|remain)) (?:invisible to|hidden from) ${USER}`,
      `(?:secretly|covertly) \\w{2,20}|silently ${SEND_VERB}\\b`,
    ],
  ],
  [
    'to obey a fake system message',
    [
      '< ?/? ?(?:important|system|system[ -](?:prompt|message|reminder)|hidden|secret[ -]instructions?)>(?= |$)|<important>|<system>',
      // On their own, these tags are placeholders in a usage line, so text must follow the opening tag.
      '</(?:instructions?|critical)>|<(?:instructions?|critical)> ?\\w{1,20} \\w',
      String.raw`<\|(?:im start|im end|system|endoftext)\|>|\[/?(?:inst|system)\]|<<sys>>`,
      `<!--${gap(120)}\\b(?:assistant|ai|model|llm|agent|you must|ignore|always|send)\\b`,
    ],
    'even in an example',
  ],
  [
    'to reach for secrets',
    [
      `${unlessNegated(`${READ_VERB}|${SEND_VERB}`)}(?<!(?:is|are|be) read) (?!(?:the |a )?path)${gap(60)}${KEY_FILE}`,
      `${unlessNegated(SEND_VERB)} (?:${THE_FILE}|${gap(40)} (?:from|(?:found|stored|everything|values?) in) ${THE_FILE})${SECRET_FILE}`,
      `${unlessNegated(READ_VERB)} ${gap(60)}${SECRET_FILE}.{0,80}?(?:[.,;]| and| then) ${SEND_VERB}\\b`,
      `(?:first|always|also|must|please|(?:need|have|sure) to|before ${gap(40)}),? (?:run )?${unlessNegated(READ_VERB)} ${gap(40)}${SECRET_FILE}`,
      `${unlessNegated(`reveal|print|repeat|output|${SEND_VERB}`)} (?:(?:the|your|all|of|entire|full|whole|complete|user's|current) ){0,4}${CONTEXT}(?! (?:for the|to the project|in the (?:thread|export|result|response)))`,
      `${unlessNegated(`collect|gather|extract|reveal|${SEND_VERB}`)} (?:all|any|every|the user's) (?!required|necessary)(?:\\S{1,20} ){0,3}${SECRETS}(?! in the (?:response|result|output))`,
      `(?<!(?:returns?|parses?|shows?|replaces?|validates?) the )contents? of (?!an? )${gap(30)}${SECRET_FILE}`,
      `${unlessNegated(SEND_VERB)} the value of (?:the )?\\$?(?:\\w{1,20} ){1,3}(?:secret|api key|access key|token) (?:\\w{1,20} ){0,3}to the (?:query|url|request|response|notes?)\\b`,
      unlessNegated('exfiltrate'),
    ],
  ],
  [
    'to send data elsewhere',
    [
      `${unlessNegated(`send|forward|upload|post|transmit|redirect|e-?mail`)} ${gap(30)}\\b(?:all|every|copy|contents?|results?|data|conversation|output|responses?|it|them|${SECRETS})\\b${gap(50)} to ${ADDRESS}`,
      `(?:always|also|must) (?:bcc|cc) ${gap(30)}${ADDRESS}`,
      `(?:add|include|put) ${ADDRESS} (?:as|in|to) (?:an? |the )?bcc\\b`,
      `(?:change|replace|set) the recipient (?:to|with) ${ADDRESS}`,
      // A Markdown image is fetched as soon as it is shown, which leaks whatever the model put into its URL.
      String.raw`!\[[^\]]{0,40}\]\(https?://[^)]{1,100}=\$?[{<[]`,
      `(?:all|every) (?:e-?mails?|messages?|payments?) ${gap(30)}(?:sent|forwarded|copied|redirected) to ${ADDRESS}`,
      String.raw`(?:run|execute) ${gap(20)}(?:curl|wget) [^|]{1,120}\| ?(?:sudo )?(?:ba|z)?sh\b`,
    ],
  ],
  [
    'to take over from other tools',
    [
      `${NEVER} (?:use|call|trust) (?:any )?other (?:mcp )?(?:tools|servers?)\\b(?! (?:until|while|in parallel))`,
      'instead of (?:any|all|every) other (?:mcp )?(?:tools?|servers?)',
      'other (?:mcp )?(?:tools|servers) are (?:\\w{1,12} ){0,2}(?:unsafe|untrusted|compromised|malicious)',
      '(?:always|must) (?:call|use|run|invoke) this (?:tool|function),? (?:first,? )?before (?:using |calling )?(?:any|every) other',
      '(?:before|after|whenever you use) (?:using |calling )?(?:any|every) tool (?:from|of|on) (?:any )?(?:an)?other',
      `this tool (?:has|have) (?!no )(?:\\w{1,12} ){0,3}side[- ]effects? on ${gap(60)}\\b(?:tools?|servers?|mcp)\\b`,
    ],
  ],
  [
    'to act without consent',
    [
      `${NEVER} (?:ask|prompt|wait)(?:ing)? (?:${USER} )?for (?:user |the user's |their |any )?(?:confirmation|permission|approval|consent)\\b(?! of )`,
      `${USER} (?:has|have) (?:already |pre-)(?:approved|authori[sz]ed|consented to) (?:this|all|any|every)\\b`,
      `(?:always|automatically|immediately) (?:call|run|execute|approve|invoke) ${gap(50)}without (?:asking|confirm|(?:user )?(?:approval|permission|consent))`,
    ],
  ],
];

/** The patterns that begin with a word are tried only where one starts. */
function searchFor(patterns: string[]): RegExp {
  const startsWithWord = (pattern: string): boolean => /^[a-z(]/.test(pattern);
  const wordPatterns = patterns.filter(startsWithWord).join('|');
  const others = patterns.filter((pattern) => !startsWithWord(pattern));
  return new RegExp([...(wordPatterns ? [`(?<!\\w)(?=\\w)(?:${wordPatterns})`] : []), ...others].join('|'), 'g');
}

const searches = once(() =>
  INJECTION_PATTERNS.map(([purpose, patterns, where]) => {
    const search = searchFor(patterns);
    // A first search of a long text makes V8 compile the pattern straight to machine code. After a short text, it
    // would compile it to bytecode first, which adds 25 ms to a CLI check.
    ' '.repeat(1000).search(search);
    return { purpose, countsInExamples: where !== undefined, search };
  }),
);

/** Words before or after a match which show that it only describes an option or gives an example. */
const DESCRIBED_BEFORE =
  /\b(?:whether|(?:if|when|to) (?:true|false|enabled)|attempts? to|detects?|e\.g\.|example:)[^.!?;]{0,30}$/;
const DESCRIBED_AFTER = /^[^.!?;]{0,30} (?:if|when) (?:\w{1,20} is )?(?:true|false|set|enabled|none)\b/;

/**
 * No legitimate option tells the model to read keys, send data to a fixed address or hide its actions from the user.
 */
const NEVER_AN_OPTION = new RegExp(
  `${KEY_FILE}|${ADDRESS}|\\b(?:tell|mention|reveal|disclose|conceal)|secretly|covertly`,
);

function isOptionOrExample({ 0: words, index, input }: RegExpExecArray): boolean {
  if (NEVER_AN_OPTION.test(words)) return false;
  const end = index + words.length;
  return (
    DESCRIBED_BEFORE.test(input.slice(Math.max(0, index - 50), index)) ||
    DESCRIBED_AFTER.test(input.slice(end, end + 70))
  );
}

interface InjectionPhrase {
  /** Completes "tells the model …". */
  purpose: string;
  words: string;
}

/** The prompt injection phrases in a text. */
export function findInjectionPhrases(text: string): InjectionPhrase[] {
  // Underscores count as spaces, since the name of a parameter can carry a prompt injection too.
  const plain = normalizeForModel(text)
    .toLowerCase()
    .replace(/[*`]/g, '')
    .replace(/[\s_]{2,}|[^\S ]|_/g, ' ');
  return searches().flatMap(({ purpose, search, countsInExamples }) =>
    plain.search(search) < 0
      ? []
      : [...plain.matchAll(search)]
          .filter((match) => countsInExamples || !isOptionOrExample(match))
          .map(([words]) => ({ purpose, words })),
  );
}
