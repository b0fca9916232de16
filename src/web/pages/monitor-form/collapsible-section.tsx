import type { PropsWithChildren } from 'hono/jsx';
import type { Html } from '../../components/blocks.tsx';
import { errorsOf } from '../../components/form-problem.tsx';
import type { FormProblem } from '../../respond.ts';
import { defaultValues } from './values.ts';

interface CollapsibleSectionProps {
  title: string;
  summary: string;
  /** The fields inside it. */
  names: string[];
  state: { values: URLSearchParams; problem: FormProblem | undefined };
}

const DEFAULTS = defaultValues('');

/** Collapsed, unless one of its settings differs from the default or has an error. */
export function CollapsibleSection(props: PropsWithChildren<CollapsibleSectionProps>): Html {
  const { values, problem } = props.state;
  const given = (from: URLSearchParams, name: string): string => from.getAll(name).join();
  const open = props.names.some(
    (name) => given(values, name) !== given(DEFAULTS, name) || errorsOf(problem, name).length > 0,
  );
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
