import { type DriftScope, MASK } from '../../../health/monitor-settings.ts';
import { REVISIONS } from '../../../probe/vocabulary.ts';
import { Card, type Html, Notice } from '../../components/blocks.tsx';
import { CheckboxField, ChoicesField, type Options, SelectField, TextField } from '../../components/form.tsx';
import { CALLS } from './call-values.ts';
import { CallFields } from './calls.tsx';
import { CollapsibleSection } from './collapsible-section.tsx';
import type { FormState } from './state.ts';
import { DROP_GRANT, WANTS_TOKEN } from './values.ts';
import { WindowFields } from './windows.tsx';

export const SCOPE_NAMES: Record<DriftScope, string> = {
  names: 'Tools added or removed',
  breaking: 'Breaking and risky changes',
  schemas: 'Any change of schema or text',
  all: 'Any change, even cosmetic',
};

const toOptions = (names: readonly string[]): Options => [...new Set(names)].map((name) => [name, name]);

function Authorization(state: FormState): Html {
  const { values } = state;
  const maskHint = values.get('headers')?.includes(MASK) ? ` ${MASK} keeps the value that you gave.` : '';
  const names = ['headers', 'oauth', 'expect_auth', WANTS_TOKEN];
  return (
    <CollapsibleSection title="Authorization" summary="Headers and OAuth" names={names} state={state}>
      {values.get(WANTS_TOKEN) && (
        <Notice tone="info">
          <input type="hidden" name={WANTS_TOKEN} value="on" />
          This server asks for a token. Give it in a header, and the monitor watches the tools. Without one, it watches
          only that the server answers with its challenge.
        </Notice>
      )}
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
          placeholder="https://auth.example.com"
          hint="The only authorization server that may get the secret. Until you name it, the secret is not sent."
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

function Tools(state: FormState): Html {
  const names = [
    'expected_tools',
    'require_tools',
    'drift_mode',
    'drift_scope',
    'drift_severity',
    'drift_tools',
    'drift_ignore',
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
          label="When the server changes"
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
      <TextField
        name="drift_ignore"
        label="Changes to ignore"
        rows={2}
        placeholder="resources"
        hint="One on each line: a part, such as instructions, or a field, such as tools:search/description. Globs work."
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

function Alerts(state: FormState): Html {
  const channels = toOptions([...state.formOptions.channels, ...state.values.getAll('channels')]);
  return (
    <CollapsibleSection
      title="Alerts"
      summary="Who is notified, and how soon"
      names={['all_channels', 'channels', 'webhook_url', 'confirm_for', 'slow_after']}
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
      <TextField
        name="slow_after"
        label="Slow after (seconds)"
        placeholder="Never"
        hint="Checks that keep taking longer open an incident, which is not downtime."
      />
    </CollapsibleSection>
  );
}

function Connection(state: FormState): Html {
  const names = [
    'locations',
    'protocol_version',
    'strict_protocol_version',
    'verify_tls',
    'tls',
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
        name="tls.ca"
        label="Private certificate authority"
        rows={2}
        placeholder="-----BEGIN CERTIFICATE-----"
        hint="PEM. For a server whose certificate no public authority signed."
      />
      <div class="fields">
        <TextField name="tls.cert" label="Client certificate" rows={2} hint="PEM. For mutual TLS." />
        <TextField name="tls.key" label="Client key" type="secret" rows={2} hint="PEM. It is stored encrypted." />
      </div>
      <TextField
        name="ignore_findings"
        label="Findings to ignore"
        rows={2}
        hint="Ids of findings that shall not make a check degraded."
      />
    </CollapsibleSection>
  );
}

export function MonitorFields(state: FormState): Html {
  const { values, formOptions, editing } = state;
  const hidden = values.get('url')?.endsWith(MASK) && `${MASK} stands for the URL's query, which is never shown.`;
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
        {(values.has(DROP_GRANT) || state.problem?.fields[DROP_GRANT]) && (
          <CheckboxField
            name={DROP_GRANT}
            label="Revoke its OAuth tokens"
            hint="You can authorize it again afterwards."
          />
        )}
        <TextField name="name" label="Name" placeholder="The host, unless you give one" />
        <TextField
          name="labels"
          label="Labels"
          rows={2}
          placeholder="team: payments"
          hint="One on each line. They filter lists, and a channel can pick its monitors by them."
        />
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
            placeholder="15, or less for a short interval"
            hint="At most 60, and the interval less 3."
          />
        </div>
      </Card>
      <Card>
        <div class="entries">
          <Authorization {...state} />
          <CollapsibleSection
            title="Calls"
            summary="Prove that it works, not only that it lists"
            names={[CALLS]}
            state={state}
            open={values.get('intent') === 'list'}
          >
            <CallFields {...state} />
          </CollapsibleSection>
          <Tools {...state} />
          <Alerts {...state} />
          <Connection {...state} />
          <CollapsibleSection
            title="Maintenance"
            summary="Planned work, and pausing"
            names={['paused', 'maintenance']}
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
