import { atOnce } from '../../src/base/steps.ts';
import { parsingConfig } from '../../src/hosts/node/config/load.ts';

export const parseConfig = (...args) => atOnce(parsingConfig(...args));
