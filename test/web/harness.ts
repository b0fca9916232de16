import { onTestFinished } from 'vitest';
import { deliverDue } from '../../src/service/alerts/deliver.ts';
import { startServer } from '../support/mcp-server.ts';
import { runDue } from '../support/run-due.ts';

export { failing, startTarget } from '../monitors/harness.ts';

export async function startReceiver(handle = (call) => call.send(204)) {
  const receiver = await startServer(handle);
  onTestFinished(() => receiver.close());
  return receiver;
}

/** Runs each monitor's next checks, two minutes apart, so that a one-minute monitor is always due, and sends the alerts. */
export async function runChecks({ service, clock }, times) {
  for (let i = 0; i < times; i++) {
    clock.advance(120_000);
    await runDue(service);
    await deliverDue(service);
  }
}

const ENTITIES = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&#39;': "'" };
const decode = (text) => text.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity]);

/** What a person would read. */
export const textOf = ({ html }) => decode(html.replace(/<[^>]+>/g, ' ').replace(/\s+/g, ' '));

/** What a browser would send for the form in `<main>`, as a list of values for each name. */
export function fieldsOf({ html }) {
  const fields = {};
  const controls = /<(input|textarea|select)([^>]*)>(?:(?<=<[ts][^>]*>)(.*?)<\/\1>)?/gs;
  for (const [, tag, attributes, content] of html.split('<main')[1].matchAll(controls)) {
    const attribute = (name) => new RegExp(` ${name}="([^"]*)"`).exec(attributes)?.[1];
    const isCheckbox = attribute('type') === 'checkbox';
    if (isCheckbox && attribute('checked') === undefined) continue;
    const chosen = tag === 'select' ? /value="([^"]*)" selected/.exec(content)[1] : content;
    fields[attribute('name')] ??= [];
    fields[attribute('name')].push(decode(chosen ?? attribute('value') ?? (isCheckbox ? 'on' : '')));
  }
  return fields;
}
