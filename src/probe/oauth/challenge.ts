const TOKEN = "[\\w!#$%&'*+.^`|~-]+";
/** A parameter with its value, quoted or bare, or else a word alone, which starts the next challenge. */
const PART = new RegExp(`(${TOKEN})(?:\\s*=\\s*(?:"((?:[^"\\\\]|\\\\.)*)"?|([^\\s,]*)))?`, 'g');

/** The parameters of a `WWW-Authenticate` header, by lower-case name. Those of its Bearer challenge come first. */
export function parseChallenge(header: string): Map<string, string> {
  const bearer = new Map<string, string>();
  const others = new Map<string, string>();
  let current = others;
  for (const [, word = '', quoted, bare] of header.matchAll(PART)) {
    const name = word.toLowerCase();
    const value = quoted?.replace(/\\(.)/g, '$1') ?? bare;
    if (value === undefined) current = name === 'bearer' ? bearer : others;
    else if (!current.has(name)) current.set(name, value);
  }
  return new Map([...others, ...bearer]);
}
