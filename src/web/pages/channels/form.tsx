import type * as z from 'zod';
import { ALERT_KINDS } from '../../../alerts/alert.ts';
import {
  CHANNEL_TYPE_NAMES,
  type ChannelTypeName,
  channelInputSchema,
  channelType,
} from '../../../alerts/channel-types.ts';
import { type Channel, createChannel, getChannel, updateChannel } from '../../../service/alerts/channels.ts';
import { invalidFields, notFound, parseInput } from '../../../service/errors.ts';
import { Card, PageHeading } from '../../components/blocks.tsx';
import { ChoicesField, Form, SubmitOrCancel, TextField, TICK_ONE } from '../../components/form.tsx';
import { webhookSecretView } from '../../components/secret.tsx';
import { displayText } from '../../format.ts';
import { pageRoute, type View } from '../../page-route.ts';
import { attempt, type FormProblem, redirect } from '../../respond.ts';
import { KIND_WORDING, TYPE_WORDING } from './types.ts';

const SECRET_KEY = /^(token|secret|routing_key)$/;

function parseChannelType(name: string): ChannelTypeName {
  const type = CHANNEL_TYPE_NAMES.find((known) => known === name);
  if (!type) throw notFound('type of channel');
  return type;
}

const addressFields = (type: ChannelTypeName): [string, z.ZodType][] => Object.entries(channelType(type).address.shape);

function valuesOf(name: string, kinds: readonly string[]): URLSearchParams {
  return new URLSearchParams([['name', name], ...kinds.map((kind) => ['kinds', kind])]);
}

/** Blank fields are left out, so that in an update they keep what is stored. */
function readChannel(type: ChannelTypeName, form: URLSearchParams): Record<string, unknown> {
  if (!form.has('kinds')) throw invalidFields({ kinds: TICK_ONE });
  const keys = ['name', ...addressFields(type).map(([key]) => key)];
  const given = keys.map((key) => [key, form.get(key)?.trim()]).filter(([, value]) => value);
  return { type, kinds: form.getAll('kinds'), ...Object.fromEntries(given) };
}

function formView(type: ChannelTypeName, values: URLSearchParams, channel?: Channel, problem?: FormProblem): View {
  const { label, fields } = TYPE_WORDING[type];
  const title = `${channel ? 'Edit' : 'New'} ${label} channel`;
  const back = channel
    ? { href: `/channels/${channel.id}`, label: displayText(channel.name) }
    : { href: '/channels', label: 'Channels' };
  const lead = channel
    ? 'Its address is never shown. Leave a field blank to keep what is stored.'
    : 'Its address is stored encrypted, and never shown again.';
  const body = (
    <div class="medium stack">
      <PageHeading title={title} lead={lead} back={back} />
      <Form
        action={channel ? `/channels/${channel.id}/edit` : `/channels/new/${type}`}
        class="stack"
        values={values}
        problem={problem}
      >
        <Card>
          <TextField name="name" label="Name" placeholder={type} hint="What monitors call it." />
          {addressFields(type).map(([key, schema]) => {
            const [name, example] = fields[key] ?? [key];
            const optional = schema.safeParse(undefined).success;
            return (
              <TextField
                name={key}
                label={optional ? `${name} (optional)` : name}
                type={SECRET_KEY.test(key) ? 'secret' : 'text'}
                placeholder={channel ? 'Unchanged' : example}
                required={!optional && !channel}
                hint={schema.description && `${schema.description}.`}
              />
            );
          })}
          <ChoicesField name="kinds" label="Send alerts for" options={Object.entries(KIND_WORDING)} />
        </Card>
        <SubmitOrCancel back={back.href}>{channel ? 'Save changes' : 'Add channel'}</SubmitOrCancel>
      </Form>
    </div>
  );
  return { title, section: 'channels', status: problem?.status, body };
}

function savedResponse({ id, secret, status }: Channel): View | Response {
  if (secret) return webhookSecretView('The channel is saved', secret, `/channels/${id}`);
  return redirect(`/channels/${id}`, {
    notice: status === 'active' ? 'Saved. Send a test to be sure that it works.' : 'Saved.',
  });
}

export const channelFormPages = [
  pageRoute({
    path: '/channels/new/:type',
    access: 'session',
    handle({ params }) {
      const type = parseChannelType(params.type);
      return formView(type, valuesOf('', channelType(type).kinds ?? ALERT_KINDS));
    },
  }),
  pageRoute({
    method: 'post',
    path: '/channels/new/:type',
    access: 'session',
    async handle({ service, tenant, params, form }) {
      const type = parseChannelType(params.type);
      const { value, problem } = await attempt(service, () =>
        createChannel(service, tenant, parseInput(channelInputSchema, readChannel(type, form))),
      );
      return problem ? formView(type, form, undefined, problem) : savedResponse(value);
    },
  }),
  pageRoute({
    path: '/channels/:id/edit',
    access: 'session',
    async handle({ service, tenant, params }) {
      const channel = await getChannel(service, tenant, params.id);
      return formView(channel.type, valuesOf(channel.name, channel.kinds), channel);
    },
  }),
  pageRoute({
    method: 'post',
    path: '/channels/:id/edit',
    access: 'session',
    async handle({ service, tenant, params, form }) {
      const channel = await getChannel(service, tenant, params.id);
      const { value, problem } = await attempt(service, () =>
        updateChannel(service, tenant, channel.id, readChannel(channel.type, form)),
      );
      return problem ? formView(channel.type, form, channel, problem) : savedResponse(value);
    },
  }),
];
