import { type DriftScope, MASK } from '../../../health/monitor-settings.ts';
import { REVISIONS } from '../../../probe/vocabulary.ts';
import { Card, type Html } from '../../components/blocks.tsx';
import { CheckboxField, ChoicesField, type Options, SelectField, TextField } from '../../components/form.tsx';
import type { FormProblem } from '../../respond.ts';
import { CollapsibleSection } from './collapsible-section.tsx';
import { WindowFields } from './windows.tsx';

export const SCOPE_NAMES: Record<DriftScope, string> = {
  names: 'Tools added or removed',
  breaking: 'Breaking and risky changes',
  schemas: 'Any change but wording',
  all: 'Any change at all',
};

/** What the form offers, which depends on the tenant and the service. */
export interface FormOptions {
  channels: string[];
  locations: string[];
  clients: Options;
  defaultInterval: number;
  fastestInterval: number;
}

interface FieldsProps {
  values: URLSearchParams;
  problem: FormProblem | undefined;
  formOptions: FormOptions;
  editing: boolean;
}

const toOptions = (names: readonly string[]): Options => [...new Set(names)].map((name) => [name, name]);

function Authorization(state: FieldsProps): Html {
  const maskHint = state.editing ? ` ${MASK} keeps a stored value; moving to another origin drops it.` : '';
  const names = [
    'headers',
    'oauth.client_id',
    'oauth.client_secret',
    'oauth.scope',
    'oauth.issuer',
    'oauth',
    'expect_auth',
  ];
  return (
    <CollapsibleSection title="Authorization" summary="Headers and OAuth" names={names} state={state}>
      <TextField
        name="headers"
        label="Headers"
        rows={3}
        placeholder="Authorization: Bearer …"
        hint={`One on each line. Values are stored encrypted, and never shown again.${maskHint}`}
      />
      <div class="fields">
        <TextField name="oauth.client_id" label="OAuth client id" />
        <TextField name="oauth.client_secret" label="OAuth client secret" type="secret" />
      </div>
      <div class="fields">
        <TextField name="oauth.scope" label="OAuth scope" />
        <TextField
          name="oauth.issuer"
          label="OAuth issuer"
          placeholder="The first that accepts the client"
          hint="The only authorization server that may get the secret."
        />
      </div>
      <p class="muted small">
        For the client-credentials grant. To use your own account, save the monitor and press Authorize on its page.
      </p>
      <CheckboxField
        name="expect_auth"
        label="Expect an authorization challenge"
        hint="A valid challenge counts as up, and a change to authorization is drift."
      />
    </CollapsibleSection>
  );
}

function Tools(state: FieldsProps): Html {
  const names = [
    'expected_tools',
    'require_tools',
    'drift_mode',
    'drift_scope',
    'drift_severity',
    'drift_tools',
    'clients',
  ];
  return (
    <CollapsibleSection
      title="Tools and drift"
      summary="What must be there, and which changes matter"
      names={names}
      state={state}
    >
      <TextField
        name="expected_tools"
        label="Expected tools"
        rows={3}
        hint="A missing one is an outage. Separate names with commas or new lines, or test to pick them."
      />
      <CheckboxField name="require_tools" label="A server without tools is an outage" />
      <div class="fields">
        <SelectField
          name="drift_mode"
          label="When tools change"
          options={[
            ['alert_on_change', 'Alert'],
            ['off', 'Only record it'],
          ]}
        />
        <SelectField
          name="drift_severity"
          label="State during drift"
          options={[
            ['degraded', 'Degraded'],
            ['down', 'Down'],
          ]}
        />
      </div>
      <SelectField name="drift_scope" label="What counts as drift" options={Object.entries(SCOPE_NAMES)} />
      <TextField
        name="drift_tools"
        label="Only these tools raise drift"
        rows={2}
        placeholder="search_*"
        hint="Names or globs. Leave it empty for all."
      />
      <ChoicesField
        name="clients"
        label="Clients that must keep working"
        options={state.formOptions.clients}
        hint="Alerts when a change stops one of them."
      />
    </CollapsibleSection>
  );
}

function Alerts(state: FieldsProps): Html {
  const channels = toOptions([...state.formOptions.channels, ...state.values.getAll('channels')]);
  return (
    <CollapsibleSection
      title="Alerts"
      summary="Who is notified, and how soon"
      names={['all_channels', 'channels', 'webhook_url', 'confirm_for']}
      state={state}
    >
      <div class="stack tight all-or-some">
        <CheckboxField
          name="all_channels"
          label="Alert all my channels"
          hint={channels.length === 0 && 'You have none yet. Add one under Channels, and this monitor will use it.'}
        />
        {channels.length > 0 && <ChoicesField name="channels" label="Only these channels" options={channels} />}
      </div>
      <TextField
        name="webhook_url"
        label="Webhook for this monitor alone"
        placeholder="https://hooks.example.com/mcp"
        inputmode="url"
      />
      <TextField
        name="confirm_for"
        label="Confirm for (seconds)"
        placeholder="30, or the interval if shorter"
        hint="An incident opens once at least three checks have shown it for this long."
      />
    </CollapsibleSection>
  );
}

function Connection(state: FieldsProps): Html {
  const names = [
    'locations',
    'protocol_version',
    'strict_protocol_version',
    'verify_tls',
    'follow_redirects',
    'ignore_findings',
  ];
  const locations = toOptions([...state.formOptions.locations, ...state.values.getAll('locations')]);
  return (
    <CollapsibleSection
      title="Connection"
      summary="Locations, protocol revision, TLS and redirects"
      names={names}
      state={state}
    >
      <ChoicesField
        name="locations"
        label="Check from"
        options={locations}
        hint="With several, a majority must agree."
      />
      <SelectField
        name="protocol_version"
        label="Protocol revision"
        options={[['auto', 'Negotiate'], ...toOptions(REVISIONS)]}
      />
      <CheckboxField name="strict_protocol_version" label="Any other revision is an outage" />
      <CheckboxField name="verify_tls" label="Verify the TLS certificate" />
      <CheckboxField name="follow_redirects" label="Follow redirects" />
      <TextField
        name="ignore_findings"
        label="Findings to ignore"
        rows={2}
        hint="Ids of findings that shall not make a check degraded."
      />
    </CollapsibleSection>
  );
}

export function MonitorFields(state: FieldsProps): Html {
  const { values, formOptions, editing } = state;
  const hidden = values.get('url')?.endsWith(MASK) && `${MASK} stands for the stored query, which is never shown.`;
  return (
    <>
      <Card>
        <TextField
          name="url"
          label="Server URL"
          placeholder="https://mcp.example.com/mcp"
          inputmode="url"
          hint={hidden}
          required
          autofocus={!editing && !values.get('url')}
        />
        <TextField name="name" label="Name" placeholder="The host, unless you give one" />
        <div class="fields">
          <TextField
            name="interval"
            label="Interval (seconds)"
            placeholder={String(formOptions.defaultInterval)}
            hint={`Or a duration such as 5m. At least ${formOptions.fastestInterval} s.`}
          />
          <TextField
            name="timeout"
            label="Timeout (seconds)"
            placeholder="15"
            hint="At most 60, and the interval less 3."
          />
        </div>
      </Card>
      <Card>
        <div class="entries">
          <Authorization {...state} />
          <Tools {...state} />
          <Alerts {...state} />
          <Connection {...state} />
          <CollapsibleSection
            title="Maintenance"
            summary="Planned work, and pausing"
            names={['paused', 'window', 'maintenance']}
            state={state}
          >
            <CheckboxField name="paused" label="Paused" hint="Nothing is checked." />
            <WindowFields values={values} />
          </CollapsibleSection>
        </div>
      </Card>
    </>
  );
}
