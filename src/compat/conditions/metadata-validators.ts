import type { Json, JsonObject } from '../../base/json.ts';
import type { OAuthDocument } from '../../probe/observation.ts';
import {
  type FieldValidators,
  fieldValidators,
  invalidFields,
  isBoolean,
  isString,
  isStringList,
  type Validator,
} from '../../probe/validators.ts';

// The fields of the OAuth documents that the TypeScript SDKs validate. They discard a document if one is malformed.

const isUrl: Validator = (value) =>
  typeof value === 'string' && URL.canParse(value) && !/^(javascript|data|vbscript):/i.test(value);
const supportedLists = (names: string): [string, Validator] => [names.replace(/\w+/g, '$&_supported'), isStringList];

const RESOURCE = fieldValidators(
  ['resource jwks_uri resource_policy_uri resource_tos_uri', isUrl],
  ['authorization_servers', (value) => Array.isArray(value) && value.every(isUrl)],
  ['resource_name resource_documentation', isString],
  ['tls_client_certificate_bound_access_tokens dpop_bound_access_tokens_required', isBoolean],
  supportedLists(
    'scopes bearer_methods resource_signing_alg_values authorization_details_types dpop_signing_alg_values',
  ),
);

const SERVER = fieldValidators(
  ['issuer', isString],
  ['authorization_endpoint token_endpoint registration_endpoint', isUrl],
  ['response_types_supported', (value) => isStringList(value) && (value as Json[]).includes('code')],
  ['client_id_metadata_document_supported', isBoolean],
  supportedLists('scopes response_modes grant_types code_challenge_methods'),
  supportedLists('token_endpoint_auth_methods token_endpoint_auth_signing_alg_values'),
);

const OAUTH_SERVER = new Map([
  ...SERVER,
  ...fieldValidators(
    ['service_documentation revocation_endpoint', isUrl],
    ['introspection_endpoint', isString],
    supportedLists('revocation_endpoint_auth_methods revocation_endpoint_auth_signing_alg_values'),
    supportedLists('introspection_endpoint_auth_methods introspection_endpoint_auth_signing_alg_values'),
  ),
]);

const OPENID_SERVER = new Map([
  ...SERVER,
  ...fieldValidators(
    ['jwks_uri userinfo_endpoint op_policy_uri op_tos_uri', isUrl],
    ['service_documentation', isString],
    supportedLists('subject_types id_token_signing_alg_values acr_values claims ui_locales'),
  ),
]);

const REQUIRED = ['authorization_endpoint', 'token_endpoint', 'response_types_supported'];
const OPENID_REQUIRED = [...REQUIRED, 'jwks_uri', 'subject_types_supported', 'id_token_signing_alg_values_supported'];

/** Every field that a rule reads. */
export const VALIDATED_FIELDS = new Set(
  [RESOURCE, OAUTH_SERVER, OPENID_SERVER].flatMap((validators) => [...validators.keys()]),
);

function missingOrInvalid(body: JsonObject, validators: FieldValidators, required: readonly string[]): string[] {
  return [...required.filter((name) => !(name in body)), ...invalidFields(body, validators)];
}

export const resourceFaults = ({ body }: OAuthDocument): string[] => invalidFields(body, RESOURCE);

export function serverFaults({ url: address, body }: OAuthDocument): string[] {
  const isOpenId = address.includes('/.well-known/openid-configuration');
  return isOpenId
    ? missingOrInvalid(body, OPENID_SERVER, OPENID_REQUIRED)
    : missingOrInvalid(body, OAUTH_SERVER, REQUIRED);
}
