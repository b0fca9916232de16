import { FINDING_GROUPS } from '../../src/probe/findings/catalogue.ts';

const INTRODUCTION = `# Findings

<!-- Written by \`npm run generate\` from src/probe/findings/. -->

A finding is something a [check](checks.md) noticed, with a stable id and a fix.

| Severity | Meaning |
|---|---|
| \`error\` | Clients fail on it. A server that would otherwise be \`up\` is \`degraded\`, unless the id is in \`ignore_findings\`. |
| \`warning\` | Some clients fail on it, or will soon. The status does not change. |
| \`info\` | Worth knowing. |
`;

export function findingsPage(): string {
  const sections = Object.entries(FINDING_GROUPS).map(([title, definitions]) => {
    const rows = Object.entries(definitions).map(([id, cells]) => `| \`${id}\` | ${cells.join(' | ')} |\n`);
    return `## ${title}\n\n| Id | Severity | What was seen | Fix |\n|---|---|---|---|\n${rows.join('')}`;
  });
  return [INTRODUCTION, ...sections].join('\n');
}
