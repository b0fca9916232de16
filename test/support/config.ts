import { runSync } from '../../src/base/steps.ts';
import { parseConfigSteps } from '../../src/hosts/node/config/load.ts';

export const parseConfig = (...args) => runSync(parseConfigSteps(...args));
