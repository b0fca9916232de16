import type { Json, JsonObject } from '../../base/json.ts';
import { type Form, type Forms, flag, formsOf, misfits, text, textList } from '../../probe/forms.ts';
import type { OAuthDocument } from '../../probe/observation.ts';

// The fields of the OAuth documents that the TypeScript SDKs validate. One that is malformed costs the whole document.

const url: Form = (value) =>
  typeof value === 'string' && URL.canParse(value) && !/^(javascript|data|vbscript):/i.test(value);
const lists = (names: string): [string, Form] => [names.replace(/\w+/g, '$&_supported'), textList];

const RESOURCE = formsOf(
  ['resource jwks_uri resource_policy_uri resource_tos_uri', url],
  ['authorization_servers', (value) => Array.isArray(value) && value.every(url)],
  ['resource_name resource_documentation', text],
  ['tls_client_certificate_bound_access_tokens dpop_bound_access_tokens_required', flag],
  lists('scopes bearer_methods resource_signing_alg_values authorization_details_types dpop_signing_alg_values'),
);

const SERVER = formsOf(
  ['issuer', text],
  ['authorization_endpoint token_endpoint registration_endpoint', url],
  ['response_types_supported', (value) => textList(value) && (value as Json[]).includes('code')],
  ['client_id_metadata_document_supported', flag],
  lists('scopes response_modes grant_types code_challenge_methods'),
  lists('token_endpoint_auth_methods token_endpoint_auth_signing_alg_values'),
);

const OAUTH_SERVER = new Map([
  ...SERVER,
  ...formsOf(
    ['service_documentation revocation_endpoint', url],
    ['introspection_endpoint', text],
    lists('revocation_endpoint_auth_methods revocation_endpoint_auth_signing_alg_values'),
    lists('introspection_endpoint_auth_methods introspection_endpoint_auth_signing_alg_values'),
  ),
]);

const OPENID_SERVER = new Map([
  ...SERVER,
  ...formsOf(
    ['jwks_uri userinfo_endpoint op_policy_uri op_tos_uri', url],
    ['service_documentation', text],
    lists('subject_types id_token_signing_alg_values acr_values claims ui_locales'),
  ),
]);

const REQUIRED = ['authorization_endpoint', 'token_endpoint', 'response_types_supported'];
const OPENID_REQUIRED = [...REQUIRED, 'jwks_uri', 'subject_types_supported', 'id_token_signing_alg_values_supported'];

/** Every field that a rule reads. */
export const JUDGED_FIELDS = new Set([RESOURCE, OAUTH_SERVER, OPENID_SERVER].flatMap((forms) => [...forms.keys()]));

function faultsOf(body: JsonObject, forms: Forms, required: readonly string[]): string[] {
  return [...required.filter((name) => !(name in body)), ...misfits(body, forms)];
}

export const resourceFaults = ({ body }: OAuthDocument): string[] => misfits(body, RESOURCE);

export function serverFaults({ url: address, body }: OAuthDocument): string[] {
  const isOpenId = address.includes('/.well-known/openid-configuration');
  return isOpenId ? faultsOf(body, OPENID_SERVER, OPENID_REQUIRED) : faultsOf(body, OAUTH_SERVER, REQUIRED);
}
