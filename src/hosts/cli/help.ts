/** For `addHelpText('after', …)`: the arguments of each example, and what it is for. */
export function examples(purposes: Record<string, string>): string {
  const entries = Object.entries(purposes).map(([args, purpose]) => `  # ${purpose}\n  mcp-lookout ${args}`);
  return `\nExamples:\n${entries.join('\n\n')}`;
}
