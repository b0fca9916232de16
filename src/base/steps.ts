import { sleep } from './time.ts';

/** Work that can be set aside between its steps. It is written once, and run either at once or in turns. */
export type Steps<Result> = Generator<void, Result, void>;

const TURN_MS = 10;

export function runSync<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Lets the process do its other work in between, so that one huge tool list holds up nobody else. */
export async function runYielding<Result>(steps: Steps<Result>): Promise<Result> {
  for (let turnEndsAt = performance.now() + TURN_MS; ; ) {
    const step = steps.next();
    if (step.done) return step.value;
    if (performance.now() < turnEndsAt) continue;
    await sleep(0);
    turnEndsAt = performance.now() + TURN_MS;
  }
}

/** As `map`, with a step for each item. */
export function* mapSteps<Item, Result>(items: Iterable<Item>, convert: (item: Item) => Result): Steps<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    results.push(convert(item));
    yield;
  }
  return results;
}
