import type { ClientVerdict } from '../../../compat/result.ts';
import { Card, type Html, Notice } from '../../components/blocks.tsx';
import { ClientMatrix } from '../../components/client-matrix.tsx';
import { Form } from '../../components/form.tsx';

/** These rules say what the crawler leaves out at every server, so the page says it once instead. */
const UNTRIED_RULES = ['opening-untried', 'handshake-untried'];

function FullCheck({ endpoint, hasQuery }: { endpoint: string; hasQuery: boolean }): Html {
  // The page does not show a query, and the URL without it may be another server.
  if (hasQuery) {
    return (
      <>
        For that, <a href="/">check its whole URL</a>, with the query string.
      </>
    );
  }
  return (
    <Form action="/check#clients" class="actions">
      <button type="submit" class="button" name="url" value={endpoint}>
        Run the full check
      </button>
    </Form>
  );
}

export function Clients({ endpoint, clients }: { endpoint: string; clients: ClientVerdict[] }): Html {
  const hasQuery = clients.some(({ reasons }) => reasons.some(({ rule }) => rule === 'query'));
  const shown = clients.map((client) => ({
    ...client,
    reasons: client.reasons.filter(({ rule }) => !UNTRIED_RULES.includes(rule)),
  }));
  return (
    <Card title="Will it work in my client?">
      <Notice tone="info" quiet>
        The crawler does not send what each client sends when it connects. It can find what stops a client, but cannot
        say that one works. <FullCheck endpoint={endpoint} hasQuery={hasQuery} />
      </Notice>
      <ClientMatrix clients={shown} />
    </Card>
  );
}
