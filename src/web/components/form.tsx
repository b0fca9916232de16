import { type Child, createContext, type PropsWithChildren, useContext } from 'hono/jsx';
import { CSRF_FIELD } from '../csrf.ts';
import { capitalize } from '../format.ts';
import { useRenderContext } from '../render-context.ts';
import type { FormProblem } from '../respond.ts';
import { type Html, Notice } from './blocks.tsx';

interface FormState {
  values: URLSearchParams;
  problem?: FormProblem;
}

const FormContext = createContext<FormState>({ values: new URLSearchParams() });

interface FormProps extends Partial<FormState> {
  action: string;
  class?: string;
}

/** A field's name as words: `confirm_for` is "Confirm for", and `headers.X_Key` keeps its header. */
function fieldLabel(name: string): string {
  const words = name.replace(/^\w+/, (key) =>
    key.replaceAll('_', ' ').replace(/\b(url|tls|id)\b/, (short) => short.toUpperCase()),
  );
  return capitalize(words.replace(/^oauth/, 'OAuth'));
}

function FormProblemNotice({ problem: { message, fields } }: { problem: FormProblem }): Html {
  const lines = Object.entries(fields).map(([name, text]) => (
    <p>
      <strong>{fieldLabel(name)}:</strong> {text}
    </p>
  ));
  return <Notice tone="bad">{lines.length > 0 ? lines : message}</Notice>;
}

/** A POST form with its CSRF token. The fields inside take their values and their errors from it, by name. */
export function Form(props: PropsWithChildren<FormProps>): Html {
  const { action, values = new URLSearchParams(), problem, children } = props;
  const { session } = useRenderContext();
  return (
    <form method="post" action={action} class={props.class}>
      {session && <input type="hidden" name={CSRF_FIELD} value={session.csrfToken} />}
      {problem && <FormProblemNotice problem={problem} />}
      <FormContext.Provider value={{ values, problem }}>{children}</FormContext.Provider>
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

/** What is wrong with a field, or with anything below it such as `headers.Accept`. */
export function errorsOf(problem: FormProblem | undefined, name: string): string[] {
  return Object.entries(problem?.fields ?? {})
    .filter(([field]) => field === name || field.startsWith(`${name}.`))
    .map(([field, text]) =>
      /^(\.\d+)?$/.test(field.slice(name.length)) ? text : `${field.slice(name.length + 1)} ${text}`,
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

function useField({ name, hint }: FieldProps): { control: Control; values: string[]; notes: Html } {
  const { values, problem } = useContext(FormContext);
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
        <textarea {...shared} rows={rows}>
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
    <fieldset class="field" aria-describedby={control['aria-describedby']}>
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
