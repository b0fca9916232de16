import * as z from 'zod';
import { CLIENT_IDS } from '../compat/vocabulary.ts';
import { ignoreProblem } from '../drift/ignore.ts';
import { callsSchema } from '../probe/calls/schema.ts';
import { HEADER_NAME } from '../probe/endpoint.ts';
import { FINDINGS } from '../probe/findings/catalogue.ts';
import { REVISIONS } from '../probe/vocabulary.ts';
import { labelsSchema } from './labels.ts';
import { maintenanceWindowSchema } from './maintenance.ts';

export const LOCAL = 'local';
const DRIFT_SCOPES = ['names', 'breaking', 'schemas', 'all'] as const;
export type DriftScope = (typeof DRIFT_SCOPES)[number];

/** Stands for a secret in what a monitor's owner reads. Sent back in an update, it keeps what is stored. */
export const MASK = '***';

/** Whether a monitor is named after its host, with or without the number that tells two such monitors apart. */
export function isDefaultName(name: string, host: string): boolean {
  return name.replace(/ \(\d+\)$/, '') === host;
}

const HEADER_VALUE = /^[\t\x20-\x7e\xa0-\xff]*$/;
// These describe the connection or the body, so only the probe may set them.
const FRAMING_HEADER = /^(connection|content-length|expect|keep-alive|te|trailer|transfer-encoding|upgrade)$/i;

const duration = z.union([z.number(), z.string().max(40)], { error: 'must be a number or a duration such as 5m' });
const names = (max: number): z.ZodArray<z.ZodString> => z.array(z.string().trim().min(1).max(200)).max(max);
const toolNames = z.union([z.array(z.string()), z.string().max(20_000)], {
  error: 'must be a list of names, or text with commas between them',
});

const findingId = z
  .string()
  .trim()
  .refine((id) => Object.hasOwn(FINDINGS, id), 'must be the id of a finding, such as cursor-null');

const ignoreEntry = z
  .string()
  .trim()
  .max(2048)
  .superRefine((entry, context) => {
    const message = ignoreProblem(entry);
    if (message) context.addIssue({ code: 'custom', message });
  });

const pem = (label: string, message: string): z.ZodOptional<z.ZodString> =>
  z
    .string()
    .max(262_144)
    .regex(new RegExp(`-----BEGIN ${label}-----|^\\*{3}$`), message)
    .optional();
const certificates = pem('(TRUSTED |X509 )?CERTIFICATE', 'must be the text of a certificate in PEM form, not a path');

const tlsSchema = z.strictObject({
  ca: certificates.describe('The authorities to trust for this server, in PEM form'),
  cert: certificates.describe('The client certificate for mutual TLS, in PEM form'),
  key: pem('(RSA |EC )?PRIVATE KEY', 'must be the text of a private key in PEM form, without a passphrase').describe(
    'The key of `cert`, in PEM form. It is never shown again',
  ),
});

const headersSchema = z
  .record(
    z.string(),
    z
      .string()
      .max(8192, 'must be at most 8 KB')
      .regex(HEADER_VALUE, 'must hold no line break or other character that a header cannot carry'),
  )
  .superRefine((headers, context) => {
    const seen = new Set<string>();
    for (const name of Object.keys(headers)) {
      const refuse = (message: string): void => context.addIssue({ code: 'custom', path: [name], message });
      if (name.length > 256 || !HEADER_NAME.test(name)) refuse('is not a valid header name');
      else if (FRAMING_HEADER.test(name)) refuse('is set by the connection itself');
      else if (seen.has(name.toLowerCase())) refuse('is given twice');
      seen.add(name.toLowerCase());
    }
    if (seen.size > 30) context.addIssue({ code: 'custom', message: 'must be at most 30 headers' });
  });

/** A monitor as its owner writes it. `resolveSettings` applies the defaults and the rules between keys. */
export const monitorInputSchema = z
  .strictObject({
    url: z.string().trim().min(1).max(2048).describe('https, or http inside a range opened with --allow-private'),
    name: z
      .string()
      .trim()
      .min(1)
      .max(200)
      .regex(/^[^\p{Cc}]*$/u, 'must hold no control characters')
      .describe('The host by default'),
    labels: labelsSchema.describe('Such as team: payments, to filter monitors and to route their alerts'),
    headers: headersSchema.describe('Sent to the origin of `url` alone, and never shown again'),
    interval: duration.describe(
      'Seconds, or a duration such as 5m. 60 by default, or the fastest that the plan allows',
    ),
    timeout: duration.describe('1000 to 60000 ms, or a duration; never above the interval less 3 s. 15000 by default'),
    confirm_for: duration.describe('How long a failure or drift must last before an incident opens. 30 s by default'),
    slow_after: duration.describe(
      'Checks that take longer open a slow incident. Milliseconds, or a duration such as 2s',
    ),
    calls: callsSchema.describe('Made in order at each check. A call that fails is an outage'),
    locations: names(20).min(1).describe('Where to check from; [local] by default'),
    protocol_version: z.enum(['auto', ...REVISIONS]).describe('The revision to offer'),
    strict_protocol_version: z.boolean().describe('Any other negotiated revision is an outage'),
    expected_tools: toolNames.describe('Up to 100 names that must be listed'),
    require_tools: z.boolean().describe('No tools capability is an outage; true by default'),
    drift_mode: z.enum(['alert_on_change', 'off']).describe('With off, changes are still recorded'),
    drift_scope: z.enum(DRIFT_SCOPES).describe('Which changes count as drift; schemas by default'),
    drift_tools: toolNames.describe('Names or globs: only these tools raise drift'),
    drift_ignore: z
      .array(ignoreEntry)
      .max(100)
      .describe('Globs over PART[:NAME[/PATH]] that raise no drift, such as resources or tools:search/description'),
    drift_severity: z.enum(['degraded', 'down']).describe('The state during drift; degraded by default'),
    ignore_findings: z.array(findingId).max(100).describe('Ids of findings that shall not make a check degraded'),
    verify_tls: z.boolean().describe('True by default'),
    tls: tlsSchema.describe('For a private authority, and for mutual TLS'),
    follow_redirects: z.boolean().describe('False by default'),
    expect_auth: z.boolean().describe('A valid authorization challenge counts as up, and changes to it are drift'),
    oauth: z
      .strictObject({
        client_id: z.string().min(1).max(2048),
        client_secret: z.string().min(1).max(8192).optional(),
        scope: z.string().max(2048).optional().describe('Separated by spaces; what the server asks for by default'),
        issuer: z
          .url({ protocol: /^https?$/ })
          .max(2048)
          .optional()
          .describe(
            'The only authorization server that may get the secret. Until it is set, the monitor says which to confirm',
          ),
      })
      .describe('The OAuth client that the monitor authorizes as'),
    clients: z.array(z.enum(CLIENT_IDS)).max(50).describe('Client ids: alert when a change stops one from working'),
    channels: names(100).describe("Names of the channels to alert; all the tenant's by default"),
    webhook_url: z.string().trim().min(1).max(2048).describe('A webhook channel for this monitor alone'),
    paused: z.boolean(),
    maintenance: z
      .array(maintenanceWindowSchema)
      .max(50)
      .describe('Windows that raise no alerts and leave uptime alone'),
  })
  .partial()
  .required({ url: true });

export type MonitorInput = z.infer<typeof monitorInputSchema>;

/** Keys that are left out stay as they are; null returns one to its default. */
export type MonitorPatch = { [Key in keyof MonitorInput]?: MonitorInput[Key] | null };

export const monitorPatchSchema = z.strictObject(
  Object.fromEntries(
    Object.entries(monitorInputSchema.shape).map(([key, schema]) => [
      key,
      (key === 'url' ? schema : schema.nullable()).optional(),
    ]),
  ),
) as z.ZodType<MonitorPatch>;
