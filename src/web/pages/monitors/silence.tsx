import { parseInput } from '../../../service/errors.ts';
import type { MonitorView } from '../../../service/monitors/schemas.ts';
import { endSilence, silenceMonitor, silenceSchema } from '../../../service/monitors/silence.ts';
import { type Html, Notice } from '../../components/blocks.tsx';
import { ActionButton, Form } from '../../components/form.tsx';
import { Time } from '../../components/time.tsx';
import { pageOf } from '../../form-fields.ts';
import { pageRoute } from '../../page-route.ts';
import { redirect } from '../../respond.ts';

const DURATIONS = ['30 min', '1 h', '4 h', '1 d', '7 d'];

export function SilenceButton({ monitor, kind = '' }: { monitor: MonitorView; kind?: string }): Html | null {
  if (monitor.config.paused || monitor.silencedUntil) return null;
  return (
    <Form action={`/monitors/${monitor.id}/silence`} class="joined">
      <button type="submit" class={`button ${kind}`}>
        Silence
      </button>
      <select name="for" aria-label="For how long">
        {DURATIONS.map((duration) => (
          <option>{duration}</option>
        ))}
      </select>
    </Form>
  );
}

export function MaintenanceNotice({ monitor }: { monitor: MonitorView }): Html | null {
  const { id, config, inMaintenance, silencedUntil } = monitor;
  if (!inMaintenance) return null;
  return (
    <Notice tone="paused" quiet>
      <strong>
        {silencedUntil ? ['Silenced until ', <Time at={silencedUntil} />, '.'] : 'In a maintenance window.'}
      </strong>{' '}
      {!config.paused && 'Checks go on, but no new alert is raised, and uptime is left alone.'}
      {silencedUntil && (
        <div class="actions">
          <ActionButton action={`/monitors/${id}/unsilence`} kind="small">
            End silence
          </ActionButton>
        </div>
      )}
    </Notice>
  );
}

export const silencePages = [
  pageRoute({
    method: 'post',
    path: '/monitors/:id/silence',
    access: 'session',
    async handle({ service, tenant, params, form }) {
      const request = parseInput(silenceSchema, { for: form.get('for') ?? DURATIONS[0] });
      const { id } = await silenceMonitor(service, tenant, params.id, request);
      return redirect(pageOf(form) ?? `/monitors/${id}`);
    },
  }),
  pageRoute({
    method: 'post',
    path: '/monitors/:id/unsilence',
    access: 'session',
    async handle({ service, tenant, params, form }) {
      const { id } = await endSilence(service, tenant, params.id);
      return redirect(pageOf(form) ?? `/monitors/${id}`, { notice: 'The silence has ended.' });
    },
  }),
];
