import Ajv from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { ROUTES } from '../../src/api/routes.ts';
import { startTarget, tool } from '../service/target.ts';
import { startService } from '../support/service.ts';

const ajv = new Ajv({ strict: false, validateFormats: false });
const schemaOf = (part) => part?.content?.['application/json']?.schema;

test('every route is described once, with schemas that compile where they stand', async () => {
  const { body } = await (await startService()).request('GET', '/openapi.json');
  const operations = Object.values(body.paths).flatMap(Object.values);
  expect(new Set(operations.map((operation) => operation.operationId)).size).toBe(ROUTES.length);
  for (const { requestBody, responses, parameters } of operations) {
    const schemas = [requestBody, ...Object.values(responses)]
      .map(schemaOf)
      .concat(parameters.map(({ schema }) => schema));
    for (const schema of schemas.filter(Boolean))
      ajv.compile({ ...schema, components: body.components, $defs: undefined });
  }
});

test('real replies fit the document', async () => {
  const target = await startTarget();
  const { request, signUp } = await startService();
  const { call } = await signUp();
  const { paths, components } = (await request('GET', '/openapi.json')).body;
  const expectFit = (part, value) => expect(ajv.validate(schemaOf(part), value), ajv.errorsText()).toBe(true);

  const check = { url: target.url, include_tools: true };
  expectFit(paths['/v1/check'].post.requestBody, check);
  await call('POST', '/v1/check', check);
  target.tools = [tool('search', {}), tool('find')];
  expectFit(paths['/v1/check'].post.responses[200], (await call('POST', '/v1/check', check)).body);
  for (const path of ['/v1/status', '/v1/tools', '/v1/drift']) {
    expect(paths[path].get.parameters[0]).toMatchObject({ name: 'url', in: 'query', required: true });
    expectFit(paths[path].get.responses[200], (await call('GET', `${path}?url=${target.url}`)).body);
  }
  expectFit(components.responses.Error, (await call('POST', '/v1/check', {})).body);
});
