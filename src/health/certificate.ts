import { DAY_MS } from '../base/time.ts';
import type { CheckResult } from '../probe/result.ts';
import type { CertificateData } from './events.ts';

const WARNING_DAYS = [1, 7, 14];

/** Replicas may hold different certificates, so several warnings are remembered. */
const MOST_REMEMBERED = 8;

/** The warning that a certificate is due, unless `warned` shows that it was given. */
export function certificateWarning(
  tls: CheckResult['tls'],
  warned: readonly string[],
  now: number,
): { certificate: CertificateData['certificate']; warned: string[] } | null {
  if (!tls) return null;
  const daysLeft = Math.max(0, Math.ceil((Date.parse(tls.expiresAt) - now) / DAY_MS));
  const threshold = WARNING_DAYS.find((days) => daysLeft <= days);
  const key = `${tls.expiresAt} ${threshold}`;
  if (!threshold || warned.includes(key)) return null;
  return { certificate: { ...tls, daysLeft }, warned: [...warned, key].slice(-MOST_REMEMBERED) };
}
