import { MASK } from '../health/monitor-settings.ts';
import type { Service, Tenant } from '../service/context.ts';
import { invalidFields } from '../service/errors.ts';
import { HELD_FIELD } from './form-fields.ts';

// A form that is shown again, after a test or a mistake, must neither show a typed secret nor lose it. The secret is
// replaced by the mask, and travels in a hidden field, encrypted.

/** For each field that holds secrets, a pattern whose one group is what stays visible before the secret. */
export type SecretFields = Record<string, RegExp>;

/** The whole value is the secret. */
export const WHOLE = /^()[\s\S]+$/g;

type Held = [field: string, visible: string, typed: string][];

const ownerOf = ({ id }: Tenant): string => `${id}/form`;

export function holdSecrets(
  service: Service,
  tenant: Tenant,
  typed: URLSearchParams,
  fields: SecretFields,
): URLSearchParams {
  const values = new URLSearchParams(typed);
  const held: Held = [];
  for (const [field, pattern] of Object.entries(fields)) {
    const masked = typed.get(field)?.replace(pattern, (whole, visible) => {
      // A value that has the mask in it is no secret, and its user must see what was wrong with it.
      if (whole.includes(MASK)) return whole;
      held.push([field, visible, whole]);
      return visible + MASK;
    });
    if (masked) values.set(field, masked);
  }
  values.set(HELD_FIELD, held.length > 0 ? service.secrets.seal(ownerOf(tenant), JSON.stringify(held)) : '');
  return values;
}

function openHeld(service: Service, tenant: Tenant, sealed: string | null): Held {
  try {
    return sealed ? JSON.parse(service.secrets.open(ownerOf(tenant), sealed)) : [];
  } catch {
    throw invalidFields({ secrets: 'were typed under another login. Open the form again' });
  }
}

/** The form as it was typed. A mask that stands for a stored secret stays. */
export function restoreSecrets(
  service: Service,
  tenant: Tenant,
  form: URLSearchParams,
  fields: SecretFields,
): URLSearchParams {
  const values = new URLSearchParams(form);
  const held = openHeld(service, tenant, form.get(HELD_FIELD));
  for (const [field, pattern] of Object.entries(fields)) {
    const restored = form.get(field)?.replace(pattern, (whole, visible) => {
      const index = held.findIndex((secret) => secret[0] === field && secret[1] === visible);
      return index >= 0 && whole.trimEnd() === visible + MASK ? (held.splice(index, 1)[0]?.[2] as string) : whole;
    });
    if (restored) values.set(field, restored);
  }
  return values;
}
