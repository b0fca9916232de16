import type { PropsWithChildren } from 'hono/jsx';
import type { Html } from '../../components/blocks.tsx';
import { errorsOf } from '../../components/form-problem.tsx';
import type { FormState } from './state.ts';
import { defaultValues } from './values.ts';

interface CollapsibleSectionProps {
  title: string;
  summary: string;
  /** The settings inside it. */
  names: string[];
  state: FormState;
  open?: boolean;
}

const DEFAULTS = defaultValues();

function given(values: URLSearchParams, setting: string): string {
  return [...values].filter(([name, value]) => value && name.split('.')[0] === setting).join();
}

/** Collapsed, unless one of its settings differs from the default or has an error. */
export function CollapsibleSection(props: PropsWithChildren<CollapsibleSectionProps>): Html {
  const { values, problem } = props.state;
  const open =
    props.open ||
    props.names.some((name) => given(values, name) !== given(DEFAULTS, name) || errorsOf(problem, name).length > 0);
  return (
    <details class="entry" open={open}>
      <summary>
        <strong>{props.title}</strong>
        <span class="gist">{props.summary}</span>
      </summary>
      <div class="stack">{props.children}</div>
    </details>
  );
}
