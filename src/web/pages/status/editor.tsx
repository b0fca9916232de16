import type { Service, Tenant } from '../../../service/context.ts';
import { parseInput } from '../../../service/errors.ts';
import { monitorChoices } from '../../../service/status-pages/manage.ts';
import {
  type StatusPage,
  type StatusPageInput,
  type StatusPagePatch,
  statusPageInputSchema,
  statusPagePatchSchema,
} from '../../../service/status-pages/schemas.ts';
import { Card, type Html } from '../../components/blocks.tsx';
import { ChoicesField, Form, type Options, SubmitOrCancel, TextField } from '../../components/form.tsx';
import { onlyEdited, trackEdits } from '../../edits.ts';
import { displayText } from '../../format.ts';
import type { FormProblem } from '../../respond.ts';

/** With more monitors than this, names are typed rather than ticked. */
const MAX_CHOICES = 200;
/** Sent by a form in which they were typed. */
const TYPED_FIELD = 'typed_monitors';

function readFields(form: URLSearchParams) {
  const lines = form.getAll('monitors').flatMap((value) => value.split('\n'));
  return {
    slug: form.get('slug') ?? '',
    title: form.get('title')?.trim() || null,
    description: form.get('description')?.replaceAll('\r\n', '\n') ?? '',
    monitors: lines.map((line) => line.trim()).filter(Boolean),
  };
}

export function readStatusPage(form: URLSearchParams): StatusPageInput {
  const fields = readFields(form);
  return parseInput(statusPageInputSchema, { ...fields, title: fields.title ?? undefined });
}

/** Only what was edited in the form. */
export function editsOf(form: URLSearchParams, current: StatusPage): StatusPagePatch {
  return parseInput(statusPagePatchSchema, onlyEdited(form, readFields, savedValues(current, !form.has(TYPED_FIELD))));
}

function savedValues({ slug, title, description, monitors, monitorIds }: StatusPage, ticked: boolean): URLSearchParams {
  const chosen = ticked ? monitorIds : [monitors.join('\n')];
  const pairs = [...Object.entries({ slug, title, description }), ...chosen.map((value) => ['monitors', value])];
  return new URLSearchParams(pairs);
}

/** Those on the page come first and in its order, so that saving keeps the order. */
function optionsOf(choices: { id: string; name: string }[], { monitorIds = [] }: Partial<StatusPage> = {}): Options {
  const position = (id: string): number => (monitorIds.includes(id) ? monitorIds.indexOf(id) : monitorIds.length);
  return choices.toSorted((a, b) => position(a.id) - position(b.id)).map(({ id, name }) => [id, displayText(name)]);
}

const VISIBILITY_HINT =
  'Anyone can see their names, states, uptime and incident times; never a URL or a tool. One without a name is shown by a number.';

function MonitorsField({ options }: { options: Options | null }): Html {
  if (!options)
    return (
      <>
        <input type="hidden" name={TYPED_FIELD} value="1" />
        <TextField name="monitors" label="Monitors" rows={8} hint={`One name a line. ${VISIBILITY_HINT}`} />
      </>
    );
  const hint = options.length > 0 ? VISIBILITY_HINT : 'You have no monitors yet. You can add them to this page later.';
  return <ChoicesField name="monitors" label="Monitors" options={options} hint={hint} />;
}

export interface StatusPageDraft {
  saved?: StatusPage;
  /** The submitted values, when they were rejected. */
  form?: URLSearchParams;
  problem?: FormProblem;
}

export async function editor(
  service: Service,
  tenant: Tenant,
  { saved, form, problem }: StatusPageDraft,
): Promise<Html> {
  const choices = await monitorChoices(service, tenant, MAX_CHOICES);
  const values = form ?? (saved && trackEdits(savedValues(saved, choices !== null), readFields));
  return (
    <Form action={`/status-pages/${saved?.id ?? 'new'}`} class="stack" values={values} problem={problem}>
      <Card>
        <div class="fields">
          <TextField name="title" label="Title" placeholder="Our servers" autofocus={!saved && !problem} />
          <TextField name="slug" label="Slug" placeholder="main" required hint={`${service.publicUrl}/status/SLUG`} />
        </div>
        <TextField name="description" label="Description" hint="Optional. Shown below the title." rows={2} />
        <MonitorsField options={choices && optionsOf(choices, saved)} />
      </Card>
      <SubmitOrCancel back="/status-pages">{saved ? 'Save' : 'Publish'}</SubmitOrCancel>
    </Form>
  );
}
