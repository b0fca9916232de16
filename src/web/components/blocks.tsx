import type { Child, PropsWithChildren } from 'hono/jsx';
import type { JSX } from 'hono/jsx/jsx-runtime';

export type Html = JSX.Element;

/** Each tone has a shape as well as a colour, so that colour is never the only signal. */
export type Tone = 'good' | 'warn' | 'bad' | 'info' | 'idle' | 'paused';

interface HeadingProps {
  title: Child;
  lead?: Child;
  back?: { href: string; label: string };
}

/** The top of a page. Its children are the page's actions. */
export function PageHeading({ title, lead, back, children }: PropsWithChildren<HeadingProps>): Html {
  return (
    <div class="page-heading">
      <div>
        {back && (
          <a class="back" href={back.href}>
            {back.label}
          </a>
        )}
        <h1>{title}</h1>
        {lead && <p class="lead">{lead}</p>}
      </div>
      {children && <div class="actions">{children}</div>}
    </div>
  );
}

export function Card({
  title,
  aside,
  id,
  children,
}: PropsWithChildren<{ title?: Child; aside?: Child; id?: string }>): Html {
  return (
    <section class="card" id={id}>
      {title && (
        <div class="card-heading">
          <h2>{title}</h2>
          {aside && <div class="aside">{aside}</div>}
        </div>
      )}
      {children}
    </section>
  );
}

/**
 * `quiet` drops the ARIA role. Use it in a region that refreshes, which a screen reader would announce each time.
 */
export function Notice({ tone, quiet, children }: PropsWithChildren<{ tone: Tone; quiet?: boolean }>): Html {
  const role = tone === 'bad' ? 'alert' : 'status';
  return (
    <div class={`notice ${tone}`} role={quiet ? undefined : role}>
      <div>{children}</div>
    </div>
  );
}

export function Lighthouse(): Html {
  return (
    <svg class="lighthouse" viewBox="0 0 240 84" width="240" height="84" aria-hidden="true">
      <path class="beam" d="M120 22 8 4v30zM120 22 232 4v30z" />
      <path class="tower" d="M109 72l5-42h12l5 42zM111 30h18M115 30V17h10v13M113 17l7-7 7 7zM112 46h16M111 59h18" />
      <path class="sea" d="M40 72h160M70 80h34M122 80h52" />
    </svg>
  );
}

interface EmptyProps {
  title: string;
  eyebrow?: string;
  level?: 'h1' | 'h2';
}

export function Empty({ title, eyebrow, level: Heading = 'h2', children }: PropsWithChildren<EmptyProps>): Html {
  return (
    <div class="empty">
      <Lighthouse />
      {eyebrow && <p class="eyebrow">{eyebrow}</p>}
      <Heading>{title}</Heading>
      {children}
    </div>
  );
}

/** Labels and values. A row without a value is left out. */
export function Facts({ rows }: { rows: [label: string, value: Child][] }): Html {
  return (
    <dl class="facts">
      {rows
        .filter(([, value]) => value || value === 0)
        .map(([label, value]) => (
          <div>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** A row of headline figures. */
export function Figures({ items }: { items: [label: string, value: Child, note?: Child][] }): Html {
  return (
    <dl class="figures">
      {items.map(([label, value, note]) => (
        <div>
          <dt>{label}</dt>
          <dd>{value}</dd>
          {note && <dd class="note">{note}</dd>}
        </div>
      ))}
    </dl>
  );
}

/** On a narrow screen each row becomes a block, and each cell takes its column's name. */
export function Table({ columns, rows }: { columns: string[]; rows: Child[][] }): Html {
  return (
    <table class="table">
      <thead>
        <tr>{columns.map((column) => (column ? <th scope="col">{column}</th> : <td />))}</tr>
      </thead>
      <tbody>
        {rows.map((cells) => (
          <tr>
            {cells.map((cell, index) => (
              <td data-label={columns[index] || undefined}>{cell ? <div>{cell}</div> : null}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function CodeBlock({ text, copy }: { text: string; copy?: boolean }): Html {
  return (
    <div class="code">
      <pre>{text}</pre>
      {copy && (
        <button type="button" class="button small" data-copy>
          Copy
        </button>
      )}
    </div>
  );
}

/** A region that the script replaces, in a view with `refreshSeconds`. */
export function Live({ id, children }: PropsWithChildren<{ id: string }>): Html {
  return (
    <div id={id} class="stack" data-live>
      {children}
    </div>
  );
}
