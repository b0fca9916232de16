import { raw } from 'hono/html';
import { type Child, createContext, type PropsWithChildren, useContext } from 'hono/jsx';
import { randomHex } from '../../service/ids.ts';
import { CSRF_FIELD, HELD_FIELD, ORIGINAL_FIELD, PAGE_FIELD, SUBMISSION_FIELD } from '../form-fields.ts';
import { capitalize } from '../format.ts';
import { useRenderContext } from '../render-context.ts';
import type { FormProblem } from '../respond.ts';
import type { Html } from './blocks.tsx';
import { errorsOf, FormProblemNotice, type Labels } from './form-problem.tsx';

interface FormState {
  values: URLSearchParams;
  problem?: FormProblem;
}

const FormContext = createContext<FormState & { labels: Labels }>({ values: new URLSearchParams(), labels: new Map() });

interface FormProps extends Partial<FormState> {
  action: string;
  class?: string;
  /** Where an error that the action throws is shown. This page by default. */
  page?: string;
}

/** A POST form with its hidden fields. The fields inside take their values and their errors from it, by name. */
export function Form(props: PropsWithChildren<FormProps>): Html {
  const { action, values = new URLSearchParams(), problem, children } = props;
  const { session, url } = useRenderContext();
  const hidden = {
    [CSRF_FIELD]: session?.csrfToken,
    [SUBMISSION_FIELD]: session && randomHex(12),
    [PAGE_FIELD]: session && (props.page ?? url.pathname + url.search).slice(1),
    [ORIGINAL_FIELD]: values.get(ORIGINAL_FIELD),
    [HELD_FIELD]: values.get(HELD_FIELD),
  };
  const labels: Labels = new Map();
  // The fields are rendered first, because the summary of errors above them needs their labels.
  const fields = raw(`${<FormContext.Provider value={{ values, problem, labels }}>{children}</FormContext.Provider>}`);
  return (
    <form method="post" action={action} class={props.class}>
      {Object.entries(hidden).map(([name, value]) => value && <input type="hidden" name={name} value={value} />)}
      {problem && <FormProblemNotice problem={problem} labels={labels} />}
      {fields}
    </form>
  );
}

/** One button that posts. `kind` is a class of the button, such as `primary`, `danger` or `small`. */
export function ActionButton(props: PropsWithChildren<{ action: string; kind?: string }>): Html {
  return (
    <Form action={props.action} class="inline">
      <button type="submit" class={`button ${props.kind ?? ''}`}>
        {props.children}
      </button>
    </Form>
  );
}

/** The end of a form: its button, and the way back. */
export function SubmitOrCancel(props: PropsWithChildren<{ back: string; kind?: 'primary' | 'danger' }>): Html {
  return (
    <div class="actions">
      <button type="submit" class={`button ${props.kind ?? 'primary'}`}>
        {props.children}
      </button>
      <a class="button" href={props.back}>
        Cancel
      </a>
    </div>
  );
}

interface FieldProps {
  name: string;
  label: string;
  hint?: Child;
}

interface Control {
  id: string;
  name: string;
  'aria-invalid': 'true' | undefined;
  'aria-describedby': string;
}

function useField({ name, label, hint }: FieldProps): { control: Control; values: string[]; notes: Html } {
  const { values, problem, labels } = useContext(FormContext);
  labels.set(name, label);
  const errors = errorsOf(problem, name);
  const id = `field-${name}`;
  return {
    control: { id, name, 'aria-invalid': errors.length ? 'true' : undefined, 'aria-describedby': `${id}-notes` },
    values: values.getAll(name),
    notes: (
      <div class="notes" id={`${id}-notes`}>
        {errors.map((error) => (
          <p class="error">{capitalize(error)}</p>
        ))}
        {hint && <p>{hint}</p>}
      </div>
    ),
  };
}

interface TextProps extends FieldProps {
  /** A `password` is never written into the page. A `secret` is masked, but kept when the form is shown again. */
  type?: 'text' | 'password' | 'secret' | 'datetime-local';
  inputmode?: 'url';
  placeholder?: string;
  required?: boolean;
  autofocus?: boolean;
  autocomplete?: string;
  /** Makes it a text area. */
  rows?: number;
}

export function TextField(props: TextProps): Html {
  const { label, type = 'text', placeholder, required, autofocus, autocomplete = 'off', rows } = props;
  const { control, values, notes } = useField(props);
  const shared = {
    ...control,
    placeholder,
    required,
    autofocus,
    autocomplete,
    spellcheck: false,
    autocapitalize: 'none',
  } as const;
  const value = type === 'password' ? undefined : values[0];
  return (
    <div class="field">
      <label for={control.id}>{label}</label>
      {rows ? (
        <textarea {...shared} rows={rows} class={type === 'secret' ? type : undefined}>
          {value}
        </textarea>
      ) : (
        <input
          {...shared}
          {...(type === 'secret' ? { type: 'text', class: type } : { type })}
          inputmode={props.inputmode}
          value={value}
        />
      )}
      {notes}
    </div>
  );
}

export type Options = readonly (readonly [value: string, label: string])[];

export function SelectField(props: FieldProps & { options: Options }): Html {
  const { control, values, notes } = useField(props);
  return (
    <div class="field">
      <label for={control.id}>{props.label}</label>
      <select {...control}>
        {props.options.map(([value, label]) => (
          <option value={value} selected={values.includes(value)}>
            {label}
          </option>
        ))}
      </select>
      {notes}
    </div>
  );
}

/** Ticked when the form's values have its name. */
export function CheckboxField(props: FieldProps): Html {
  const { control, values, notes } = useField(props);
  return (
    <div class="field checkbox">
      <input {...control} type="checkbox" checked={values.length > 0} />
      <label for={control.id}>{props.label}</label>
      {notes}
    </div>
  );
}

export const TICK_ONE = 'tick at least one';

/** Any number of the options, which `form.getAll(name)` reads. */
export function ChoicesField(props: FieldProps & { options: Options }): Html {
  const { control, values, notes } = useField(props);
  const chosen = new Set(values);
  return (
    <fieldset class="field" id={control.id} aria-describedby={control['aria-describedby']}>
      <legend>{props.label}</legend>
      <div class="choices">
        {props.options.map(([value, label]) => (
          <label>
            <input type="checkbox" name={props.name} value={value} checked={chosen.has(value)} />
            {label}
          </label>
        ))}
      </div>
      {notes}
    </fieldset>
  );
}
