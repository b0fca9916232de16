#!/usr/bin/env node
// Each DNS lookup blocks one of libuv's threads, of which there are 4 by default, so a few dead name servers would
// delay every check. The pool can be sized only before its first use, and loading an ES module already uses it. That
// is why this entry point is CommonJS.
process.env.UV_THREADPOOL_SIZE ??= '64';
import('./cli.js');
