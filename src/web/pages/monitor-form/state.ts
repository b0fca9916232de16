import type { tryMonitor } from '../../../service/monitors/trial.ts';
import type { Options } from '../../components/form.tsx';
import type { FormProblem } from '../../respond.ts';

export type Trial = Awaited<ReturnType<typeof tryMonitor>>;

/** What the form offers, which depends on the tenant and the service. */
export interface FormOptions {
  channels: string[];
  locations: string[];
  clients: Options;
  defaultInterval: number;
  fastestInterval: number;
}

/** What each section of the monitor form is drawn from. */
export interface FormState {
  action: string;
  values: URLSearchParams;
  problem: FormProblem | undefined;
  trial: Trial | undefined;
  formOptions: FormOptions;
  editing: boolean;
}
