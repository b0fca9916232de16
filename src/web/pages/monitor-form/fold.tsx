import type { PropsWithChildren } from 'hono/jsx';
import type { Html } from '../../components/blocks.tsx';
import { errorsOf } from '../../components/form.tsx';
import type { Problem } from '../../respond.ts';
import { newValues } from './values.ts';

interface FoldProps {
  title: string;
  gist: string;
  /** The fields inside it. */
  names: string[];
  state: { values: URLSearchParams; problem: Problem | undefined };
}

const DEFAULTS = newValues('');

/** Folded away, unless one of its settings is in use or at fault. */
export function Fold(props: PropsWithChildren<FoldProps>): Html {
  const { values, problem } = props.state;
  const given = (from: URLSearchParams, name: string): string => from.getAll(name).join();
  const open = props.names.some(
    (name) => given(values, name) !== given(DEFAULTS, name) || errorsOf(problem, name).length > 0,
  );
  return (
    <details class="entry" open={open}>
      <summary>
        <strong>{props.title}</strong>
        <span class="gist">{props.gist}</span>
      </summary>
      <div class="stack">{props.children}</div>
    </details>
  );
}
