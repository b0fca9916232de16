import { DAY_MS } from '../base/time.ts';
import type { CheckResult } from '../probe/result.ts';
import type { CertificateData } from './events.ts';

const WARNING_DAYS = [1, 7, 14];

/** Replicas may hold different certificates, so several warnings are remembered. */
const MAX_REMEMBERED = 8;

/**
 * Whether this warning was already given for a certificate that expires a little earlier. A certificate that is valid
 * for only days is inside the threshold when it is issued, and each renewal must not warn again.
 */
function renewsWarnedCertificate(expiresAt: string, threshold: number, warned: readonly string[]): boolean {
  return warned.some((key) => {
    const [earlier = '', days] = key.split(' ');
    const gainedMs = Date.parse(expiresAt) - Date.parse(earlier);
    return Number(days) === threshold && gainedMs > 0 && gainedMs < threshold * DAY_MS;
  });
}

/** The warning that a certificate expires soon, unless `warned` shows that it was already given. */
export function certificateWarning(
  tls: CheckResult['tls'],
  warned: readonly string[],
  now: number,
): { certificate: CertificateData['certificate'] | null; warned: string[] } | null {
  if (!tls) return null;
  const daysLeft = Math.max(0, Math.ceil((Date.parse(tls.expiresAt) - now) / DAY_MS));
  const threshold = WARNING_DAYS.find((days) => daysLeft <= days);
  const key = `${tls.expiresAt} ${threshold}`;
  if (!threshold || warned.includes(key)) return null;
  const certificate = renewsWarnedCertificate(tls.expiresAt, threshold, warned) ? null : { ...tls, daysLeft };
  return { certificate, warned: [...warned, key].slice(-MAX_REMEMBERED) };
}
