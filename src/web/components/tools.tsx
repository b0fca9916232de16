import { type Json, member } from '../../base/json.ts';
import { truncate } from '../../base/text.ts';
import type { Tool } from '../../drift/tool-list.ts';
import { displayText, formatNumber } from '../format.ts';
import { type Html, Table } from './blocks.tsx';
import { MAX_PARAMETERS, type Parameter, parametersOf } from './parameters.ts';

export const TOOLS_PER_PAGE = 100;
/** `$ref` lets a small tool list expand into a huge page. */
const MAX_ROWS_PER_PAGE = 3000;

const HINTS = { readOnlyHint: 'read-only', destructiveHint: 'destructive' };

/** Descriptions are mostly Markdown. Only `code` is honoured, since it can neither link nor hide anything. */
export function Description({ text }: { text: string }): Html {
  return (
    <p class="prose">
      {text.split(/(?<!`)`([^`\n]+)`(?!`)/).map((part, index) => (index % 2 ? <code>{part}</code> : part))}
    </p>
  );
}

export function ParameterTable({ parameters, title }: { parameters: Parameter[]; title?: string }): Html {
  const rows = parameters.map(({ name, type, required, description, limits }) => [
    <>
      <code>{displayText(name, 200)}</code> {required && <span class="tag">required</span>}
    </>,
    <span class="muted">{displayText(type, 200)}</span>,
    (description || limits.length > 0) && (
      <>
        {description && <Description text={displayText(description, 1000)} />}
        {limits.length > 0 && <p class="muted small">{displayText(limits.join(' · '), 600)}</p>}
      </>
    ),
  ]);
  return (
    <div class="parameters">
      {title && <h3>{title}</h3>}
      <Table columns={[title ? 'Field' : 'Parameter', 'Type', 'Meaning']} rows={rows} />
      {parameters.length >= MAX_PARAMETERS && <p class="muted small">Only the first {MAX_PARAMETERS} are shown.</p>}
    </div>
  );
}

export const textOf = (value: Json | undefined): string => (typeof value === 'string' ? value : '');

/** Null once the page is full. */
type Tables = { inputs: Parameter[]; outputs: Parameter[] } | null;

function ToolTables({ tables }: { tables: Tables }): Html {
  if (!tables) return <p class="muted">This page has reached its limit on parameters. The API returns them all.</p>;
  const { inputs, outputs } = tables;
  return (
    <>
      {inputs.length ? <ParameterTable parameters={inputs} /> : <p class="muted">It declares no parameters.</p>}
      {outputs.length > 0 && <ParameterTable parameters={outputs} title="Result" />}
    </>
  );
}

function ToolEntry({ tool, tables, open }: { tool: Tool; tables: Tables; open: boolean }): Html {
  const description = textOf(tool.description);
  return (
    <details class="entry" open={open}>
      <summary>
        <code>{displayText(tool.name, 200)}</code>
        {Object.entries(HINTS).map(
          ([hint, label]) => member(tool.annotations, hint) === true && <span class="tag">{label}</span>,
        )}
        <span class="gist">{displayText(truncate(description, 160))}</span>
      </summary>
      <div class="stack tight">
        {description && <Description text={displayText(description)} />}
        <ToolTables tables={tables} />
      </div>
    </details>
  );
}

/** Tools that expand to parameter tables. Past `TOOLS_PER_PAGE`, only the names are given. */
export function ToolList({ tools }: { tools: readonly Tool[] }): Html {
  if (tools.length === 0) return <p class="muted">The server lists no tools.</p>;
  const rest = tools.slice(TOOLS_PER_PAGE);
  let rows = 0;
  function tablesOf({ inputSchema, outputSchema }: Tool): Tables {
    if (rows >= MAX_ROWS_PER_PAGE) return null;
    const tables = { inputs: parametersOf(inputSchema), outputs: parametersOf(outputSchema) };
    rows += tables.inputs.length + tables.outputs.length;
    return tables;
  }
  return (
    <div class="entries">
      {tools.slice(0, TOOLS_PER_PAGE).map((tool) => (
        <ToolEntry tool={tool} tables={tablesOf(tool)} open={tools.length <= 3} />
      ))}
      {rest.length > 0 && (
        <details class="entry">
          <summary>{formatNumber(rest.length)} more, by name</summary>
          <p class="mono">{rest.map(({ name }) => displayText(name, 200)).join(', ')}</p>
        </details>
      )}
    </div>
  );
}
