/** Characters that are invisible on a screen, or that reorder or erase the text around them. */
const HIDDEN =
  /[\p{Cf}\p{Co}\p{Cs}\p{Default_Ignorable_Code_Point}\p{Noncharacter_Code_Point}\u2028\u2029\u2800]|[^\P{Cc}\t\n\r]/gu;

const JOINING_SCRIPT = String.raw`[\p{scx=Arabic}\p{scx=Devanagari}\p{scx=Bengali}\p{scx=Gurmukhi}\p{scx=Gujarati}\p{scx=Tamil}\p{scx=Telugu}\p{scx=Kannada}\p{scx=Malayalam}\p{scx=Sinhala}]`;

/** Where such a character is part of ordinary writing: in an emoji, a flag, or a script that needs joiners. */
const ORDINARY = new RegExp(
  [
    String.raw`(?<=\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?)\u200d(?=\p{Extended_Pictographic})`,
    String.raw`(?<=\p{Extended_Pictographic})[\ufe0e\ufe0f]`,
    String.raw`(?<=[\d#*])\ufe0f(?=\u20e3)`,
    String.raw`(?<=\u{1f3f4})\u{e0067}\u{e0062}[\u{e0061}-\u{e007a}]{3}\u{e007f}`,
    String.raw`(?<=${JOINING_SCRIPT})[\u200c\u200d](?=${JOINING_SCRIPT})`,
  ].join('|'),
  'gu',
);

const PLAIN = /^[\t\n\r -~]*$/;

export function hiddenCharacters(text: string): string[] {
  return PLAIN.test(text) || text.search(HIDDEN) < 0 ? [] : (text.replace(ORDINARY, '').match(HIDDEN) ?? []);
}

/** Cyrillic and Greek letters, and the Latin ones that they pass for. */
const [LOOKALIKES, LATIN] = [
  '\u0430\u0441\u0435\u0456\u043e\u0440\u0455\u0445\u0443\u03bf\u0406\u0399',
  'aceiopsxyoII',
];
const DISGUISED = new RegExp(`(?<=[a-zA-Z])[${LOOKALIKES}]+|[${LOOKALIKES}]{1,8}(?=[a-zA-Z])`, 'g');

/**
 * The text as a model may read it: tag characters, full-width letters and lookalike letters become plain ones, and
 * hidden characters are dropped.
 */
export function normalizeForModel(text: string): string {
  if (PLAIN.test(text)) return text;
  return text
    .replace(/[\u{e0020}-\u{e007e}]/gu, (tag) => String.fromCodePoint((tag.codePointAt(0) as number) - 0xe0000))
    .replace(HIDDEN, '')
    .normalize('NFKC')
    .replace(DISGUISED, (run) => Array.from(run, (letter) => LATIN[LOOKALIKES.indexOf(letter)]).join(''))
    .replaceAll('’', "'");
}
