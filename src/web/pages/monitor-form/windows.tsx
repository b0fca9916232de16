import { isoTime } from '../../../base/time.ts';
import type { MaintenanceWindow } from '../../../health/maintenance.ts';
import { invalidFields } from '../../../service/errors.ts';
import type { Html } from '../../components/blocks.tsx';
import { CheckboxField, ChoicesField, type Options, SelectField, TextField, TICK_ONE } from '../../components/form.tsx';
import { capitalize } from '../../format.ts';
import { REMOVE, rowsOf, textIn, withRows } from './rows.ts';

const LIST = 'maintenance';
const DAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'].map((day) => [day, capitalize(day)] as const);

const isWeekly = (row: URLSearchParams): boolean => row.get('kind') === 'weekly';
const isFilled = (row: URLSearchParams): boolean => ['start', 'end', 'days'].some((key) => textIn(row, key));

const instant = (local: string): string => local.replace(/T\d\d:\d\d$/, '$&:00').concat('Z');

function readWindow(row: URLSearchParams, index: number): MaintenanceWindow {
  const [start, end, days] = [
    textIn(row, 'start'),
    textIn(row, 'end'),
    DAYS.map(([day]) => day).filter((day) => row.getAll('days').includes(day)),
  ];
  const problems = Object.entries({
    days: isWeekly(row) && days.length === 0 && TICK_ONE,
    start: !start && 'is required',
    end: !end && 'is required',
  }).flatMap(([key, problem]) => (problem ? [[`${LIST}.${index}.${key}`, problem]] : []));
  if (!start || !end || problems.length > 0) throw invalidFields(Object.fromEntries(problems));
  if (!isWeekly(row)) return { start: instant(start), end: instant(end) };
  // The footer writes a zone's name with spaces.
  return { start, end, days, timezone: textIn(row, 'timezone')?.replaceAll(' ', '_') };
}

export function readWindows(form: URLSearchParams): MaintenanceWindow[] {
  return rowsOf(form, LIST).filter(isFilled).map(readWindow);
}

/** What a `datetime-local` input takes, in UTC. */
const localTime = (time: string): string => isoTime(Date.parse(time)).replace(/(:00)?(\.000)?Z$/, '');

function rowOf({ start, end, days, timezone = '' }: MaintenanceWindow): URLSearchParams {
  if (!days) return new URLSearchParams({ kind: 'once', start: localTime(start), end: localTime(end) });
  const row = new URLSearchParams({ kind: 'weekly', start, end, timezone });
  for (const day of days) row.append('days', day.slice(0, 3).toLowerCase());
  return row;
}

/** The values with these windows, or else their own, and an empty row of each kind after them. */
export function withWindows(values: URLSearchParams, windows?: readonly MaintenanceWindow[]): URLSearchParams {
  const filled = windows?.map(rowOf) ?? rowsOf(values, LIST).filter(isFilled);
  return withRows(values, LIST, [...filled, ...['weekly', 'once'].map((kind) => new URLSearchParams({ kind }))]);
}

let zoneNames: string[] | undefined;

function zoneOptions(chosen: string | null): Options {
  zoneNames ??= Intl.supportedValuesOf('timeZone');
  const names = new Set([...zoneNames, ...(chosen ? [chosen] : [])]);
  return [['', 'UTC'], ...[...names].map((name) => [name, name.replaceAll('_', ' ')] as const)];
}

function WindowRow({ row, index }: { row: URLSearchParams; index: number }): Html {
  const field = (key: string): string => `${LIST}.${index}.${key}`;
  const weekly = isWeekly(row);
  return (
    <fieldset class="row" data-new-window={isFilled(row) ? undefined : ''}>
      <legend>{weekly ? 'Every week' : 'Once'}</legend>
      <input type="hidden" name={field('kind')} value={weekly ? 'weekly' : 'once'} />
      {weekly && <ChoicesField name={field('days')} label="Starts on" options={DAYS} />}
      {weekly ? (
        <div class="fields">
          <TextField name={field('start')} label="From" placeholder="02:00" />
          <TextField name={field('end')} label="To" placeholder="04:00" />
          <SelectField name={field('timezone')} label="Time zone" options={zoneOptions(row.get('timezone'))} />
        </div>
      ) : (
        <div class="fields">
          <TextField name={field('start')} label="From (UTC)" type="datetime-local" />
          <TextField name={field('end')} label="To (UTC)" type="datetime-local" />
        </div>
      )}
      {isFilled(row) && <CheckboxField name={field(REMOVE)} label="Remove this window" />}
    </fieldset>
  );
}

export function WindowFields({ values }: { values: URLSearchParams }): Html {
  return (
    <>
      <p class="muted small">A window raises no alerts and leaves uptime alone.</p>
      {rowsOf(values, LIST).map((row, index) => (
        <WindowRow row={row} index={index} />
      ))}
    </>
  );
}
