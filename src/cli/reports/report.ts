import { appendFile } from 'node:fs/promises';
import { fileError } from '../../hosts/node/files.ts';
import type { ExitStatus } from '../exit-status.ts';
import type { Format, ReportFlags } from '../options.ts';
import { print } from '../terminal.ts';
import { githubReport } from './github.ts';
import { jsonReport } from './json.ts';
import { junitReport } from './junit.ts';
import { markdownReport } from './markdown.ts';
import { textReport } from './text.ts';
import { exitOfReport, type Report } from './verdict.ts';

const RENDERERS: Record<Format, (report: Report, all: boolean) => string[]> = {
  text: textReport,
  json: jsonReport,
  markdown: markdownReport,
  github: githubReport,
  junit: junitReport,
};

export async function report(content: Report, { format, summary, all = false }: ReportFlags): Promise<ExitStatus> {
  print(RENDERERS[format](content, all).join('\n'));
  if (summary) {
    const markdown = `${markdownReport(content, all).join('\n')}\n\n`;
    await appendFile(summary, markdown).catch((error) => Promise.reject(fileError('write', summary, error)));
  }
  return exitOfReport(content);
}
