import type { Service } from '../service/context.ts';
import type { Session } from '../service/sessions.ts';
import { claimSubmission, type Repeat } from '../service/submissions.ts';
import { pageOf, SUBMISSION_FIELD } from './form-fields.ts';
import { redirect } from './respond.ts';

/** A browser discards the first reply to a double click, so a repeat this soon must carry the first one's notice. */
const DOUBLE_CLICK_MS = 10_000;

interface StoredReply {
  status: number;
  headers: [string, string][];
  body: string;
}

function replay({ reply, ageMs }: Repeat, form: URLSearchParams): Response {
  const stored: StoredReply | null = reply === null ? null : JSON.parse(reply);
  const location = new Headers(stored?.headers).get('location');
  if (stored && (!location || ageMs < DOUBLE_CLICK_MS)) return new Response(stored.body || null, stored);
  const notice = 'This form was already sent, so nothing was done again.';
  return redirect(location ?? pageOf(form) ?? '/monitors', { notice });
}

/** Handles a form once. A reload or a second press gets the first reply, unless that was an error. */
export async function handleOnce(
  { service, session, request, form }: { service: Service; session: Session; request: Request; form: URLSearchParams },
  handle: () => Promise<Response>,
): Promise<Response> {
  if (!form.get(SUBMISSION_FIELD)) return handle();
  const claim = await claimSubmission(service, session.keyId, `${new URL(request.url).pathname}?${form}`);
  if ('reply' in claim) return replay(claim, form);
  let reply: StoredReply | undefined;
  try {
    const response = await handle();
    const { status, headers } = response;
    if (status < 400) reply = { status, headers: [...headers], body: await response.clone().text() };
    return response;
  } finally {
    // The reply may hold a secret that cannot be shown again, so it must not be lost to a failure here.
    await (reply ? claim.complete(JSON.stringify(reply)) : claim.release()).catch((err) =>
      service.log.error({ err }, 'the outcome of a form could not be stored'),
    );
  }
}
