/**
 * `*` matches any run of characters and `?` any one. This is no regular expression, which a glob with many stars could
 * hang.
 */
export function matchesGlob(glob: string, name: string): boolean {
  let inGlob = 0;
  let inName = 0;
  let star: { inGlob: number; inName: number } | null = null;
  while (inName < name.length) {
    if (glob[inGlob] === '*') star = { inGlob: ++inGlob, inName };
    else if (glob[inGlob] === '?' || glob[inGlob] === name[inName]) [inGlob, inName] = [inGlob + 1, inName + 1];
    else if (star) [inGlob, inName] = [star.inGlob, ++star.inName];
    else return false;
  }
  return /^\**$/.test(glob.slice(inGlob));
}
