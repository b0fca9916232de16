import { MASK } from '../../../health/monitor-settings.ts';
import { MAX_CALLS } from '../../../probe/limits.ts';
import { CodeBlock, type Html } from '../../components/blocks.tsx';
import { CallOutcome } from '../../components/calls.tsx';
import { CheckboxField, SelectField, TextField } from '../../components/form.tsx';
import { capitalize, displayText } from '../../format.ts';
import { ADD_CALL, CALL_KINDS, CALLS, EXPECT, expectationOf, OFFERED_CALLS, offeredCalls } from './call-values.ts';
import { REMOVE, rowsOf, textIn } from './rows.ts';
import type { FormState, Trial } from './state.ts';

const ADVANCED = ['name', 'every', 'expect.schema', 'expect.error', 'allow_side_effects'];

function Outcome({ trial, index, action }: { trial: Trial | undefined; index: number; action: string }): Html | null {
  if (!trial || (!trial.calls && !trial.error)) return null;
  const call = trial.calls?.[index];
  if (!call) return <p class="muted">The test failed before this call: {displayText(trial.error?.message ?? '')}</p>;
  const output = trial.callOutputs?.[index];
  const expectation = output && expectationOf(index, output);
  const shown = output?.json ? JSON.stringify(output.json, null, 2) : output?.text;
  return (
    <div class="stack tight">
      <CallOutcome call={call} />
      {shown && <CodeBlock text={displayText(shown, 2000)} />}
      {expectation && (
        <div class="actions">
          <button type="submit" class="button small" name={EXPECT} value={expectation} formaction={action}>
            Expect this result
          </button>
        </div>
      )}
    </div>
  );
}

function CallRow({ row, index, state }: { row: URLSearchParams; index: number; state: FormState }): Html {
  const field = (key: string): string => `${CALLS}.${index}.${key}`;
  const action = `${state.action}#call-${index}`;
  const isMasked = row.get('arguments')?.includes(MASK);
  return (
    <fieldset class="row" id={`call-${index}`}>
      <legend>Call {index + 1}</legend>
      <div class="fields">
        <SelectField name={field('kind')} label="Kind" options={CALL_KINDS.map((kind) => [kind, capitalize(kind)])} />
        <TextField name={field('target')} label="Tool, prompt or URI" />
      </div>
      <TextField
        name={field('arguments')}
        label="Arguments"
        rows={4}
        placeholder={'{ "query": "report" }'}
        hint={isMasked ? `JSON. ${MASK} keeps a stored value.` : 'JSON. It is stored encrypted, and not shown again.'}
      />
      <div class="fields">
        <TextField name={field('expect.contains')} label="Result must contain" rows={1} />
        <TextField name={field('expect.within')} label="Within (seconds)" placeholder="The timeout" />
      </div>
      <TextField
        name={field('expect.json')}
        label="Result must include this JSON"
        rows={row.get('expect.json') ? 5 : 1}
        hint="A subset of the result. Leave out what changes from call to call, such as times and counts."
      />
      <details open={ADVANCED.some((key) => textIn(row, key))}>
        <summary>More options</summary>
        <div class="stack tight">
          <div class="fields">
            <TextField name={field('name')} label="Name in results" placeholder="What is called" />
            <TextField name={field('every')} label="Call only every" placeholder="Each check, or such as 15m" />
          </div>
          <TextField name={field('expect.schema')} label="Result must fit this JSON Schema" rows={2} />
          <CheckboxField name={field('expect.error')} label="Expect a refusal" />
          <CheckboxField
            name={field('allow_side_effects')}
            label="Allow side effects"
            hint="Without this, a tool is called only while it declares that it is read-only."
          />
        </div>
      </details>
      <Outcome trial={state.trial} index={index} action={action} />
      <div class="actions spread">
        <button type="submit" class="button" name="intent" value="test" formaction={action}>
          Run the calls
        </button>
        <CheckboxField name={field(REMOVE)} label="Remove this call" />
      </div>
    </fieldset>
  );
}

function AddCall({ state: { values, action }, index }: { state: FormState; index: number }): Html {
  const offered = offeredCalls(values);
  const options = (offered ?? []).map((call): [string, string] => {
    const kind = CALL_KINDS.find((key) => call[key]) ?? 'tool';
    return [JSON.stringify(call), `${capitalize(kind)} ${displayText(String(call[kind]), 80)}`];
  });
  const hint = offered?.some(({ tool }) => tool)
    ? 'Read-only tools come with arguments filled in from their schemas.'
    : 'No tool of this server declares that it is read-only.';
  return (
    <div class="stack tight" id="add-call">
      {offered && (
        <SelectField name={ADD_CALL} label="What to call" options={[...options, ['', 'Something else']]} hint={hint} />
      )}
      <div class="actions">
        {!offered && (
          <button type="submit" class="button" name="intent" value="list" formaction={`${action}#add-call`}>
            List what can be called
          </button>
        )}
        <button
          type="submit"
          class="button"
          name="intent"
          value={ADD_CALL}
          formaction={`${action}#call-${index}`}
          formnovalidate
        >
          Add a call
        </button>
      </div>
    </div>
  );
}

export function CallFields(state: FormState): Html {
  const rows = rowsOf(state.values, CALLS);
  return (
    <>
      <p class="muted small">
        A server can list its tools while every call fails. Each check makes these calls, in order, and a failed one is
        an outage. Nothing else is ever called.
      </p>
      <input type="hidden" name={OFFERED_CALLS} value={state.values.get(OFFERED_CALLS) ?? ''} />
      {rows.map((row, index) => (
        <CallRow row={row} index={index} state={state} />
      ))}
      {rows.length < MAX_CALLS && <AddCall state={state} index={rows.length} />}
    </>
  );
}
