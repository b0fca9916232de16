import { checkState, StateBadge } from '../../components/badge.tsx';
import type { Html } from '../../components/blocks.tsx';
import { CheckError, Findings, ServerFacts } from '../../components/check-report.tsx';
import { ChoicesField } from '../../components/form.tsx';
import { Time } from '../../components/time.tsx';
import { displayText, formatCount, formatMs } from '../../format.ts';
import type { Trial } from './state.ts';
import { FOUND_TOOLS } from './values.ts';

const MAX_EXPECTED_TOOLS = 100;

export function TestResult({ trial, values }: { trial: Trial; values: URLSearchParams }): Html {
  const { status, calls, auth } = trial;
  const errors = trial.findings.filter(({ severity }) => severity === 'error');
  const expected = values.get('expected_tools')?.split('\n') ?? [];
  // Skip names that a form submission would alter, because they could never match the tool afterwards.
  const names = new Set(trial.tools?.map(({ name }) => name).filter((name) => /^[^\s,\p{C}]{1,128}$/u.test(name)));
  const offered = [...names].filter((name) => !expected.includes(name)).slice(0, MAX_EXPECTED_TOOLS);
  return (
    <>
      <p>
        <StateBadge state={checkState(status, trial.error?.code)} />{' '}
        <span class="muted">
          in {formatMs(trial.latencyMs)}, at <Time at={trial.checkedAt} as="seconds" />
        </span>
      </p>
      <CheckError check={trial} owned />
      {errors.length > 0 && <Findings findings={errors} />}
      {status === 'auth_required' && (
        <p class="muted small">
          Under Authorization, add a header or client credentials, or expect the challenge.
          {auth?.method === 'oauth' && ' To use your own account, save the monitor and press Authorize on its page.'}
        </p>
      )}
      {calls && (
        <p>
          <a href="#call-0">
            {calls.filter(({ ok }) => ok).length} of {formatCount(calls.length, 'call')} passed
          </a>
        </p>
      )}
      <ServerFacts check={trial} />
      {offered.length > 0 && (
        <ChoicesField
          name={FOUND_TOOLS}
          label="Expect these tools"
          options={offered.map((name) => [name, displayText(name)])}
          hint="If a ticked tool goes missing, that is an outage."
        />
      )}
    </>
  );
}
