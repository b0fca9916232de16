export const CLIENT_IDS = [
  'claude',
  'claude-code',
  'chatgpt',
  'openai-api',
  'codex',
  'cursor',
  'vscode',
  'gemini-cli',
  'windsurf',
  'opencode',
  'zed',
  'typescript-sdk-1',
  'typescript-sdk-2',
  'python-sdk',
] as const;
export type ClientId = (typeof CLIENT_IDS)[number];

export const VERDICTS = ['works', 'needs_setup', 'partial', 'fails', 'unknown'] as const;
export type Verdict = (typeof VERDICTS)[number];

/**
 * `code`: the client's source, or a run of it. `doc`: its vendor's word. `report`: an issue. `2nd`: a third party's
 * quotation. `inference`: our own, where no source says it.
 */
export const STRENGTHS = ['code', 'doc', 'report', '2nd', 'inference'] as const;
export type Strength = (typeof STRENGTHS)[number];

/** What a rule does to a client, the most severe first. */
export const EFFECTS = ['server', 'request', 'sign-in', 'tool', 'cut', 'setup', 'unknown', 'note'] as const;
export type Effect = (typeof EFFECTS)[number];

/** `cimd` and `dcr` get a client id by themselves; with `client_id` the user must bring one. */
export const AUTH_ROUTES = ['none', 'token', 'cimd', 'dcr', 'client_id'] as const;
export type AuthRoute = (typeof AUTH_ROUTES)[number];

export const SETUP_FORMATS = ['shell', 'json', 'toml', 'typescript', 'python', 'text'] as const;
export type SetupFormat = (typeof SETUP_FORMATS)[number];

export const VERDICT_WORDS: Record<Verdict, string> = {
  works: 'works',
  needs_setup: 'needs setup',
  partial: 'partial',
  fails: 'fails',
  unknown: 'unknown',
};

export const ROUTE_WORDS: Record<AuthRoute, string> = {
  none: 'none asked for',
  token: 'a token',
  cimd: 'OAuth, with a client ID metadata document',
  dcr: 'OAuth, with dynamic registration',
  client_id: 'OAuth, with a client id of your own',
};

export const STRENGTH_WORDS: Record<Strength, string> = {
  code: 'Source code',
  doc: 'Documentation',
  report: 'Report',
  '2nd': 'Second hand',
  inference: 'Our inference',
};

/** The id prefix of an `unknown` rule, which is generated where a client has no rule on a known problem. */
export const GAP_PREFIX = 'unknown-';
export const GAP_WORDS = 'may or may not cope: that is not known';
