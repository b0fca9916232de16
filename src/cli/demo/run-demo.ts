import { describeEvent, headline } from '../../alerts/describe.ts';
import type { AlertEvent } from '../../health/events.ts';
import { type DemoSettings, startDemo } from '../../hosts/node/demo/demo.ts';
import { HISTORY_DAYS } from '../../hosts/node/demo/history.ts';
import { SAMPLE_NAMES } from '../../hosts/node/demo/samples.ts';
import { playScenes, type Scene } from '../../hosts/node/demo/scenes.ts';
import { indent, table } from '../layout.ts';
import { stopSignal } from '../stop-signal.ts';
import { colors, print, safe } from '../terminal.ts';

const TONE_COLORS = { critical: colors.red, warning: colors.yellow, good: colors.green };

const clock = (): string => colors.dim(new Date().toTimeString().slice(0, 8));

function printScene({ server, caption }: Scene): void {
  print(`\n${clock()}  ${colors.bold(server)} ${caption}`);
}

function printAlert(event: AlertEvent): void {
  const description = describeEvent(event);
  const { lines, tone } = description;
  const color = TONE_COLORS[tone];
  print(`${clock()}  ${color(colors.bold(`Alert received: ${safe(headline(description))}`))}`);
  for (const line of lines.flatMap((text) => text.split('\n'))) print(`${' '.repeat(10)}${color('│')} ${safe(line)}`);
}

export async function runDemo(settings: DemoSettings): Promise<void> {
  const stopped = stopSignal();
  print(`Starting ${SAMPLE_NAMES.length} sample MCP servers, with ${HISTORY_DAYS} days of sample data…`);
  const demo = await startDemo(settings, { scene: printScene, alert: printAlert });
  const links = table([
    ['Dashboard', `${colors.bold(colors.cyan(demo.loginLink))}  ${colors.dim('(logs you in, once)')}`],
    ['Status page', demo.statusPageUrl],
    ['API key', demo.key],
  ]);
  print(['', ...indent(links), ''].join('\n'));
  print(
    'Open the dashboard and watch. Alerts go to a webhook that prints them here. Ctrl+C stops it; nothing is kept.',
  );
  const endScenes = playScenes(demo.perform);
  await stopped;
  endScenes();
  await demo.stop();
}
