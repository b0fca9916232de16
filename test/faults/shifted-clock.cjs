// Preloaded into `serve`: moves its wall clock by the milliseconds on each line of standard input.
const realNow = Date.now;
let shiftMs = 0;
Date.now = () => realNow() + shiftMs;
require('node:readline')
  .createInterface(process.stdin)
  .on('line', (line) => {
    shiftMs += Number(line);
    process.stderr.write('{"msg":"the test moved the clock"}\n');
  });
process.stdin.unref();
