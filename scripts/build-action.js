// Builds the CLI for the GitHub Action in .action/, with only esbuild and the libraries that `verify` can load.
import { execSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { buildCli } from './cli-build.js';

const SERVICE_LIBRARIES = [
  '@hono/node-server',
  '@modelcontextprotocol/server',
  'hono',
  'kysely',
  'libsql',
  'nodemailer',
  'pg',
  'pino',
];

const { dependencies, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const needed = Object.entries(dependencies).filter(([name]) => !SERVICE_LIBRARIES.includes(name));
const manifest = { type: 'module', dependencies: { ...Object.fromEntries(needed), esbuild: devDependencies.esbuild } };

mkdirSync('.action', { recursive: true });
writeFileSync('.action/package.json', JSON.stringify(manifest));
// npm keeps the versions and checksums of the lock, and drops the packages that the shorter manifest does not need.
copyFileSync('package-lock.json', '.action/package-lock.json');
execSync('npm install --ignore-scripts --prefer-offline --no-audit --no-fund', { cwd: '.action', stdio: 'inherit' });
await buildCli(createRequire(resolve('.action/package.json'))('esbuild').build, '.action/dist');
