import { isoTime } from '../../../base/time.ts';
import type { MaintenanceWindow } from '../../../health/maintenance.ts';
import type { Html } from '../../components/blocks.tsx';
import { ChoicesField, TextField } from '../../components/form.tsx';
import { capitalize } from '../../format.ts';

// Maintenance windows in a form. Field names match the paths of validation errors, such as `maintenance.0.start`.

const DAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'].map((day) => [day, capitalize(day)] as const);
const MAX_ROWS = 52;

const field = (index: number, key: string): string => `maintenance.${index}.${key}`;

function rowsIn(form: URLSearchParams): { index: number; weekly: boolean }[] {
  return form
    .getAll('window')
    .slice(0, MAX_ROWS)
    .map((kind, index) => ({ index, weekly: kind === 'weekly' }));
}

const instant = (local: string): string => local.replace(/T\d\d:\d\d$/, '$&:00').concat('Z');

/** Rows without times are left out, which is how a window is removed. */
export function readWindows(form: URLSearchParams): MaintenanceWindow[] {
  return rowsIn(form).flatMap(({ index, weekly }): MaintenanceWindow[] => {
    const [start = '', end = '', timezone] = ['start', 'end', 'timezone'].map(
      (key) => form.get(field(index, key))?.trim() || undefined,
    );
    if (!start && !end) return [];
    return [
      weekly
        ? { start, end, timezone, days: form.getAll(field(index, 'days')) }
        : { start: instant(start), end: instant(end) },
    ];
  });
}

/** What a `datetime-local` input takes, in UTC. */
function localTime(instant: string): string {
  const time = Date.parse(instant);
  return Number.isNaN(time) ? '' : isoTime(time).replace(/(:00)?(\.000)?Z$/, '');
}

/** The values with their rows numbered as `windows` are, and an empty row of each kind after them. */
export function withWindows(values: URLSearchParams, windows: readonly MaintenanceWindow[]): URLSearchParams {
  const result = new URLSearchParams(
    [...values].filter(([name]) => name !== 'window' && !name.startsWith('maintenance.')),
  );
  const blank = { start: '', end: '' };
  const rows: MaintenanceWindow[] = [...windows, { ...blank, days: [] }, blank];
  rows.forEach(({ start, end, days, timezone = '' }, index) => {
    result.append('window', days ? 'weekly' : 'once');
    result.set(field(index, 'start'), days ? start : localTime(start));
    result.set(field(index, 'end'), days ? end : localTime(end));
    result.set(field(index, 'timezone'), timezone);
    for (const day of days ?? []) result.append(field(index, 'days'), day.slice(0, 3).toLowerCase());
  });
  return result;
}

export function WindowFields({ values }: { values: URLSearchParams }): Html {
  return (
    <>
      <p class="muted small">A window raises no alerts and leaves uptime alone. Clear its times to remove it.</p>
      {rowsIn(values).map(({ index, weekly }) => (
        <fieldset class="window">
          <legend>{weekly ? 'Every week' : 'Once'}</legend>
          <input type="hidden" name="window" value={weekly ? 'weekly' : 'once'} />
          {weekly && <ChoicesField name={field(index, 'days')} label="Starts on" options={DAYS} />}
          {weekly ? (
            <div class="fields">
              <TextField name={field(index, 'start')} label="From" placeholder="02:00" />
              <TextField name={field(index, 'end')} label="To" placeholder="04:00" />
              <TextField name={field(index, 'timezone')} label="Time zone" placeholder="UTC" />
            </div>
          ) : (
            <div class="fields">
              <TextField name={field(index, 'start')} label="From (UTC)" type="datetime-local" />
              <TextField name={field(index, 'end')} label="To (UTC)" type="datetime-local" />
            </div>
          )}
        </fieldset>
      ))}
    </>
  );
}
