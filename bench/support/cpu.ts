import { readdirSync, readFileSync } from 'node:fs';

/** CPU milliseconds of a whole process, all threads included. Linux only. */
export function cpuMsOf(pid) {
  const threads = readdirSync(`/proc/${pid}/task`);
  return (
    threads.reduce(
      (sum, id) => sum + Number(readFileSync(`/proc/${pid}/task/${id}/schedstat`, 'utf8').split(' ')[0]),
      0,
    ) / 1e6
  );
}
