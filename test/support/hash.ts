import { runSync } from '../../src/base/steps.ts';
import { hashToolsSteps } from '../../src/drift/tool-list.ts';

export const hashTools = (tools, sha256) => runSync(hashToolsSteps(tools, sha256));
