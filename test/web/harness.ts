import { onTestFinished } from 'vitest';
import { deliverDue } from '../../src/service/alerts/deliver.ts';
import { startTarget } from '../monitors/harness.ts';
import { startServer } from '../support/mcp-server.ts';
import { runDue } from '../support/run-due.ts';
import { startSite } from '../support/site.ts';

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

const selectedOf = (options) =>
  (/value="([^"]*)" selected/.exec(options) ?? /<option(?: value="|>)([^"<]*)/.exec(options))[1];

/** What a browser would send for the form in `<main>`, or the one with this action, as a list of values for each name. */
export function fieldsOf({ html }, action) {
  const form = action ? html.split(` action="${action}"`)[1].split('</form>')[0] : html.split('<main')[1];
  const fields = {};
  const controls = /<(input|textarea|select)([^>]*)>(?:(?<=<[ts][^>]*>)(.*?)<\/\1>)?/gs;
  for (const [, tag, attributes, content] of form.matchAll(controls)) {
    const attribute = (name) => new RegExp(` ${name}="([^"]*)"`).exec(attributes)?.[1];
    const isCheckbox = attribute('type') === 'checkbox';
    if (isCheckbox && attribute('checked') === undefined) continue;
    const chosen = tag === 'select' ? selectedOf(content) : content;
    fields[attribute('name')] ??= [];
    fields[attribute('name')].push(decode(chosen ?? attribute('value') ?? (isCheckbox ? 'on' : '')));
  }
  return fields;
}

/** A logged-in owner with one monitor, named docs, that has been checked once. */
export async function startMonitored(server, settings) {
  const site = await startSite();
  const owner = await site.signIn();
  const target = await startTarget(server);
  const { body } = await owner.call('POST', '/v1/monitors', { url: target.url, name: 'docs', ...settings });
  await runChecks(site, 1);
  const path = `/monitors/${body.id}`;
  return {
    site,
    owner,
    target,
    path,
    read: async () => (await owner.call('GET', `/v1${path}`)).body,
    text: async (page = path) => textOf(await owner.get(page)),
    /** Opens a page and sends its form with this action, with some fields changed. */
    press: async (page, action, changes) =>
      owner.post(action, { ...fieldsOf(await owner.get(page), action), ...changes }),
  };
}

export const notesOf = ({ html }, name) =>
  textOf({ html: html.split(`id="field-${name}-notes">`)[1].split('</div>')[0] });
