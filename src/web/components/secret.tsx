import type { PropsWithChildren } from 'hono/jsx';
import type { View } from '../page-route.ts';
import { CodeBlock, type Html, Notice } from './blocks.tsx';

export function OneTimeSecret({ secret, children }: PropsWithChildren<{ secret: string }>): Html {
  return (
    <Notice tone="info">
      {children} <strong>Copy it now: it is not shown again.</strong>
      <CodeBlock text={secret} copy />
    </Notice>
  );
}

/** Answers the form that made a webhook, since a redirect has nowhere safe to carry its secret. */
export function webhookSecretView(title: string, secret: string, next: string): View {
  const body = (
    <div class="narrow stack">
      <h1>{title}</h1>
      <OneTimeSecret secret={secret}>
        Each request to the webhook is signed with this secret, as Standard Webhooks describes.
      </OneTimeSecret>
      <a class="button primary" href={next}>
        Continue
      </a>
    </div>
  );
  return { title, body };
}
