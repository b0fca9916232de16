import { InputError } from '../../base/errors.ts';
import {
  checkWithGrant,
  resultWithoutToken,
  settingsAdvice,
  type UpdateGrant,
  withToken,
} from '../../oauth/check-with-grant.ts';
import { effectiveGrant, type Grant } from '../../oauth/grant.ts';
import type { CheckResult } from '../../probe/result.ts';
import { interruptible } from '../interrupt.ts';
import type { Target } from '../targets/target.ts';
import { localContext } from './context.ts';
import { readGrantFile, withGrantLock, writeGrantFile } from './grant-file.ts';
import { grantPath } from './paths.ts';

/** The client secret stays in the config. The grant file holds only the token and the pinned issuer. */
function withConfigSecret(grant: Grant, secret: string | undefined): Grant {
  return grant.type === 'client_credentials' ? { ...grant, client: { ...grant.client, secret } } : grant;
}

/** Checks a target with the grant that `login` saved or, if there is none, with its config's client credentials. */
export async function checkWithSavedGrant(
  target: Target & { server: URL },
  check: (target: Target) => Promise<CheckResult>,
): Promise<CheckResult> {
  const { server, options, oauth = null } = target;
  function read(path: string): { grant: Grant | null; isPublic: boolean } {
    const saved = readGrantFile(path);
    const stored = saved && withConfigSecret(saved.grant, oauth?.client_secret);
    return { grant: effectiveGrant(stored, server.href, oauth), isPublic: saved?.isPublic ?? false };
  }
  const isLogin = read(grantPath(server)).grant?.type === 'authorization_code';
  const path = grantPath(server, isLogin ? '' : oauth?.client_id);
  const { grant, isPublic } = read(path);
  if (!grant) return check(target);

  const context = localContext(server, options, isPublic);
  async function store(change: Parameters<UpdateGrant>[0]): Promise<Grant> {
    const current = read(path).grant;
    if (!current) throw new InputError('Its authorization was removed during the check.');
    const next = await change(current);
    if (next !== current && next.authority) {
      const saved = {
        grant: withConfigSecret(next, undefined),
        isPublic: current.authority ? isPublic : context.isPublic(),
      };
      writeGrantFile(path, saved);
    }
    return next;
  }
  // Ctrl-C waits for a refresh, whose reply holds the only copy of the new token.
  const update: UpdateGrant = (change) => withGrantLock(path, () => interruptible(() => store(change)));
  const { seen, problem } = await checkWithGrant({
    grant,
    update,
    context,
    check: (token) => check({ ...target, options: { ...options, headers: withToken(options.headers, token) } }),
    isRefused: ({ status }) => status === 'auth_required',
  });
  if (!problem) return seen;
  const advice = isLogin ? 'Run mcp-lookout login again.' : settingsAdvice(problem);
  return resultWithoutToken(seen, problem, grant.authority !== null, advice);
}
