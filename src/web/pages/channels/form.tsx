import type * as z from 'zod';
import { ALERT_KINDS } from '../../../alerts/alert.ts';
import {
  CHANNEL_TYPE_NAMES,
  type ChannelTypeName,
  channelInputSchema,
  channelType,
} from '../../../alerts/channel-types.ts';
import { parseLabelFilter } from '../../../health/labels.ts';
import { MASK } from '../../../health/monitor-settings.ts';
import { labelList } from '../../../service/alerts/audience.ts';
import { type Channel, createChannel, getChannel, updateChannel } from '../../../service/alerts/channels.ts';
import type { Service, Tenant } from '../../../service/context.ts';
import { invalidFields, notFound, parseInput } from '../../../service/errors.ts';
import { Card, type Html, PageHeading } from '../../components/blocks.tsx';
import { CheckboxField, ChoicesField, Form, SubmitOrCancel, TextField, TICK_ONE } from '../../components/form.tsx';
import { webhookSecretView } from '../../components/secret.tsx';
import { onlyEdited, trackEdits } from '../../edits.ts';
import { HELD_FIELD } from '../../form-fields.ts';
import { displayText } from '../../format.ts';
import { holdSecrets, restoreSecrets, type SecretFields, WHOLE } from '../../held-secrets.ts';
import { pageRoute, type View } from '../../page-route.ts';
import { attempt, type FormProblem, redirect } from '../../respond.ts';
import { KIND_WORDING, TYPE_WORDING } from './types.ts';

const SECRET_KEY = /^(token|secret|routing_key)$/;
const SHOWN_KEYS = ['to', 'from'];

function parseChannelType(name: string): ChannelTypeName {
  const type = CHANNEL_TYPE_NAMES.find((known) => known === name);
  if (!type) throw notFound('type of channel');
  return type;
}

interface AddressField {
  key: string;
  label: string;
  example?: string;
  hint?: string;
  isOptional: boolean;
}

function addressFields({ mailer }: Service, type: ChannelTypeName): AddressField[] {
  return Object.entries<z.ZodType>(channelType(type).address.shape).map(([key, schema]) => {
    const [label, example] = TYPE_WORDING[type].fields[key] ?? [key];
    const field = { key, label, example, hint: schema.description, isOptional: schema.safeParse(undefined).success };
    // The API also takes an ntfy topic as the end of the URL. The form has one way to give it.
    if (type === 'ntfy' && key === 'topic') return { ...field, isOptional: false, hint: undefined };
    const needsOwnRelay = type === 'email' && key === 'url' && !mailer?.hasRelay;
    return needsOwnRelay ? { ...field, isOptional: false, hint: 'This service has no relay of its own' } : field;
  });
}

/** The values that a form opens with. Of an address, only an e-mail's recipient and sender are shown. */
function valuesOf({ name, kinds, match, email }: Pick<Channel, 'name' | 'kinds' | 'match' | 'email'>): URLSearchParams {
  const values = new URLSearchParams({ name, match: labelList(match).join(', ') });
  for (const kind of kinds) values.append('kinds', kind);
  for (const [key, value] of Object.entries(email ?? {})) values.set(key, value ?? '');
  return values;
}

/** The settings that the form shows. A blank one is null, which stands for its default. */
function readShown(form: URLSearchParams): Record<string, unknown> {
  const text = (key: string): string | null => form.get(key)?.trim() || null;
  const labels = parseLabelFilter(text('match') ?? '');
  if (labels.some(({ value }) => !value) || new Set(labels.map(({ key }) => key)).size < labels.length) {
    throw invalidFields({ match: 'must give each label once and with a value, such as team:payments' });
  }
  if (!form.has('kinds')) throw invalidFields({ kinds: TICK_ONE });
  return {
    name: text('name'),
    kinds: ALERT_KINDS.filter((kind) => form.getAll('kinds').includes(kind)),
    match: Object.fromEntries(labels.map(({ key, value }) => [key, value])),
    ...Object.fromEntries(SHOWN_KEYS.filter((key) => form.has(key)).map((key) => [key, text(key)])),
  };
}

const hiddenKeys = (type: ChannelTypeName): string[] =>
  Object.keys(channelType(type).address.shape).filter((key) => !SHOWN_KEYS.includes(key));

/** The parts of the address that were typed, or ticked for removal. A blank one keeps what is stored. */
function readHidden(type: ChannelTypeName, form: URLSearchParams): Record<string, string | null> {
  const entries = hiddenKeys(type).flatMap((key) => {
    const typed = form.get(key)?.trim();
    if (!form.has(`remove_${key}`)) return typed ? [[key, typed]] : [];
    if (typed) throw invalidFields({ [key]: 'is both filled in and ticked for removal. Choose one' });
    return [[key, null]];
  });
  return Object.fromEntries(entries);
}

/** What a form must not show again after a mistake. A field that is the mistake stays visible, to be corrected. */
function secretFields(type: ChannelTypeName, problem?: FormProblem): SecretFields {
  const keys = hiddenKeys(type).filter((key) => (key === 'url' || SECRET_KEY.test(key)) && !problem?.fields[key]);
  return Object.fromEntries(keys.map((key) => [key, WHOLE]));
}

function AddressInput({ field, channel }: { field: AddressField; channel?: Channel }): Html {
  const { key, label, example, hint, isOptional } = field;
  const isKept = !SHOWN_KEYS.includes(key) && Boolean(channel?.addressKeys.includes(key));
  // A webhook always has a secret.
  const canRemove = isKept && isOptional && key !== 'secret';
  return (
    <>
      <TextField
        name={key}
        label={isOptional ? `${label} (optional)` : label}
        type={SECRET_KEY.test(key) ? 'secret' : 'text'}
        placeholder={isKept ? 'Unchanged' : example}
        required={!isOptional && !channel}
        hint={hint && !(isKept && key === 'secret') && `${hint}.`}
      />
      {canRemove && <CheckboxField name={`remove_${key}`} label={`Remove the stored ${label.toLowerCase()}`} />}
    </>
  );
}

function formView(
  service: Service,
  type: ChannelTypeName,
  values: URLSearchParams,
  channel?: Channel,
  problem?: FormProblem,
): View {
  const title = `${channel ? 'Edit' : 'New'} ${TYPE_WORDING[type].label} channel`;
  const back = channel
    ? { href: `/channels/${channel.id}`, label: displayText(channel.name) }
    : { href: '/channels', label: 'Channels' };
  const lead = channel
    ? 'URLs and secrets are never shown. Leave one blank to keep what is stored.'
    : 'URLs and secrets are stored encrypted, and never shown again.';
  const body = (
    <div class="medium stack">
      <PageHeading
        title={title}
        lead={values.get(HELD_FIELD) ? `${lead} ${MASK} stands for what you typed.` : lead}
        back={back}
      />
      <Form
        action={channel ? `/channels/${channel.id}/edit` : `/channels/new/${type}`}
        class="stack"
        values={values}
        problem={problem}
      >
        <Card>
          <TextField name="name" label="Name" placeholder={type} hint="What monitors call it." />
          {addressFields(service, type).map((field) => (
            <AddressInput field={field} channel={channel} />
          ))}
          <ChoicesField name="kinds" label="Send alerts for" options={Object.entries(KIND_WORDING)} />
          <TextField
            name="match"
            label="Monitors with these labels (optional)"
            placeholder="team:payments, env:prod"
            hint="It then hears only from monitors that have all of them, and from those that name it."
          />
        </Card>
        <SubmitOrCancel back={back.href}>{channel ? 'Save changes' : 'Add channel'}</SubmitOrCancel>
      </Form>
    </div>
  );
  return { title, section: 'channels', status: problem?.status, body };
}

function savedResponse({ id, secret, status, lastAttemptAt }: Channel): View | Response {
  if (secret) return webhookSecretView('The channel is saved', secret, `/channels/${id}`);
  const isUntested = status === 'active' && lastAttemptAt === null;
  return redirect(`/channels/${id}`, {
    notice: isUntested ? 'Saved. Send a test to be sure that it works.' : 'Saved.',
  });
}

/** Saves a form, or shows it again with what was wrong. */
async function submit(
  { service, tenant, form }: { service: Service; tenant: Tenant; form: URLSearchParams },
  type: ChannelTypeName,
  channel?: Channel,
): Promise<View | Response> {
  let typed = form;
  const { value, problem } = await attempt(service, () => {
    typed = restoreSecrets(service, tenant, form, secretFields(type));
    if (channel) {
      const patch = { ...readHidden(type, typed), ...onlyEdited(typed, readShown, valuesOf(channel)) };
      return updateChannel(service, tenant, channel.id, patch);
    }
    const given = Object.entries({ type, ...readShown(typed), ...readHidden(type, typed) });
    const input = Object.fromEntries(given.filter(([, value]) => value !== null));
    return createChannel(service, tenant, parseInput(channelInputSchema, input));
  });
  if (!problem) return savedResponse(value);
  return formView(service, type, holdSecrets(service, tenant, typed, secretFields(type, problem)), channel, problem);
}

export const channelFormPages = [
  pageRoute({
    path: '/channels/new/:type',
    access: 'session',
    handle({ service, params }) {
      const type = parseChannelType(params.type);
      const kinds = [...(channelType(type).kinds ?? ALERT_KINDS)];
      return formView(service, type, valuesOf({ name: '', kinds, match: {} }));
    },
  }),
  pageRoute({
    method: 'post',
    path: '/channels/new/:type',
    access: 'session',
    handle: (request) => submit(request, parseChannelType(request.params.type)),
  }),
  pageRoute({
    path: '/channels/:id/edit',
    access: 'session',
    async handle({ service, tenant, params }) {
      const channel = await getChannel(service, tenant, params.id);
      return formView(service, channel.type, trackEdits(valuesOf(channel), readShown), channel);
    },
  }),
  pageRoute({
    method: 'post',
    path: '/channels/:id/edit',
    access: 'session',
    async handle(request) {
      const channel = await getChannel(request.service, request.tenant, request.params.id);
      return submit(request, channel.type, channel);
    },
  }),
];
