// What a mock server lists besides its tools, a change to each of those parts, and the drift between the two.

export const OTHER_PARTS = {
  instructions: 'Prices are in cents.',
  prompts: [{ name: 'summary' }, { name: 'triage' }],
  resources: [{ uri: 'orders://schema', name: 'schema' }],
  resourceTemplates: [{ uriTemplate: 'orders://id/{id}', name: 'order' }],
};

export const CHANGED_PARTS = {
  instructions: 'Prices are in dollars.',
  prompts: [{ name: 'summary' }],
  resources: [],
  resourceTemplates: [],
};

export const DRIFT_OF_PARTS = {
  severity: 'breaking',
  textChanges: [{ kind: 'instructions' }],
  prompts: { removed: ['triage'] },
  resources: { removed: ['orders://schema'] },
  resourceTemplates: { removed: ['orders://id/{id}'] },
};
