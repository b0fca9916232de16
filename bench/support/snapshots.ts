// A server with every part. At scale 1 it has 30 tools, 10 prompts, 10 resources, 3 templates and 400 words of instructions.

const WORDS = 'the report lists each open order of a customer with its date total and owner for one region'.split(' ');

const listOf = (length, make) => Array.from({ length }, (_, index) => make(index));

/** Sentences of twelve words. The edited text has another word in every tenth sentence. */
function prose(seed, words, isEdited) {
  return listOf(words, (index) => {
    const word =
      isEdited && index % 120 === 5 ? 'archived' : WORDS[(seed + index * index + (index >> 3)) % WORDS.length];
    return index % 12 === 11 ? `${word} ${seed + index}.` : word;
  }).join(' ');
}

function tool(index, isEdited) {
  const parameters = listOf(5, (at) => [
    `field_${at}`,
    { type: 'string', description: prose(index + at, 12, isEdited) },
  ]);
  const mode = { enum: isEdited ? ['fast'] : ['fast', 'deep'] };
  return {
    name: `tool_${index}`,
    description: prose(index, 60, isEdited),
    inputSchema: { type: 'object', properties: { ...Object.fromEntries(parameters), mode }, required: ['field_0'] },
  };
}

/** The edited version changes the instructions, and the text and one more field of every third entry. */
export function wholeSnapshot(scale, isEdited) {
  const entries = (count, make) => listOf(count * scale, (index) => make(index, isEdited && index % 3 === 0));
  const content = (index, edited) => ({
    name: `page ${index}`,
    description: prose(index, 24, edited),
    mimeType: edited ? 'text/html' : 'text/plain',
  });
  return {
    instructions: prose(0, 400 * scale, isEdited),
    capabilities: { tools: {}, prompts: {}, resources: { subscribe: !isEdited } },
    tools: entries(30, tool),
    prompts: entries(10, (index, edited) => ({
      name: `prompt_${index}`,
      description: prose(index, 24, edited),
      arguments: [{ name: 'topic', description: prose(index, 12, edited), required: edited }],
    })),
    resources: entries(10, (index, edited) => ({ uri: `docs://pages/${index}`, ...content(index, edited) })),
    resourceTemplates: entries(3, (index, edited) => ({
      uriTemplate: `rows://${index}/{id}`,
      ...content(index, edited),
    })),
  };
}

/** Five for each unit of scale. Two of them look at every key of every entry, and the others name a few entries. */
export function ignoreEntries(scale) {
  const named = (index) => [
    `tools:tool_${index}*/description`,
    `prompts:prompt_${index}`,
    `resources:docs://pages/${index}`,
  ];
  return listOf(scale, (index) => [...named(index), `*:*/**/x-${index}`, `tools:*/**/example_${index}/*`]).flat();
}
