#!/usr/bin/env node
// Each DNS look-up blocks a thread, so a few dead name servers would hold up every check. The pool can be sized only
// before its first use, which loading an ES module already is: hence this CommonJS door.
process.env.UV_THREADPOOL_SIZE ??= '64';
import('./cli.js');
