import { writeFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

const { TOOLS = 'search', STARTED_FILE } = process.env;
if (STARTED_FILE) writeFileSync(STARTED_FILE, '');

const server = new McpServer({ name: 'stdio-sample', version: '1.0.0' });
for (const name of TOOLS.split(',')) server.registerTool(name, { description: name }, () => ({ content: [] }));
await server.connect(new StdioServerTransport());
