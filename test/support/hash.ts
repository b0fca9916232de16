import { atOnce } from '../../src/base/steps.ts';
import { hashingTools } from '../../src/drift/tool-list.ts';

export const hashTools = (tools, sha256) => atOnce(hashingTools(tools, sha256));
