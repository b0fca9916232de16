/** One word for a POSIX shell, quoted if a shell would read it differently. zsh expands a leading `=`. */
export function shellQuote(text: string): string {
  return /^(?!=)[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
