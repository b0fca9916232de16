import type { MonitorView } from '../../../service/monitors/schemas.ts';
import { displayText } from '../../format.ts';

export function backLinkTo({ id, name }: MonitorView): { href: string; label: string } {
  return { href: `/monitors/${id}`, label: displayText(name) };
}
