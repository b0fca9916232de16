/** For `addHelpText('after', …)`: the arguments of each example, and what it is for. */
export function examples(purposes: Record<string, string>): string {
  const entries = Object.entries(purposes).map(([args, purpose]) => `  # ${purpose}\n  mcp-lookout ${args}`);
  return `\nExamples:\n${entries.join('\n\n')}`;
}

export const GATE_EXIT_HELP = `
Exit status: 0 passed, 1 drift that fails the gate or a server that is not locked, 2 bad input, 3 a server is
down or degraded, 4 a server could not be judged. With several, the lowest that is not 0.`;
