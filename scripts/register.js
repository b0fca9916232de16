// `node --import ./scripts/register.js FILE` runs TypeScript source that imports the dashboard's assets.
import 'tsx';
import { register } from 'node:module';

register('./text-imports.js', import.meta.url);
