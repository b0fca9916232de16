import { sleep } from './time.ts';

/** Work that can pause between steps. Run it with `runSync`, or with `runYielding` to keep the event loop free. */
export type Steps<Result> = Generator<void, Result, void>;

const TIME_SLICE_MS = 10;

export function runSync<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Yields to the event loop every 10 ms, so that one huge tool list does not block other work. */
export async function runYielding<Result>(steps: Steps<Result>): Promise<Result> {
  for (let sliceEndsAt = performance.now() + TIME_SLICE_MS; ; ) {
    const step = steps.next();
    if (step.done) return step.value;
    if (performance.now() < sliceEndsAt) continue;
    await sleep(0);
    sliceEndsAt = performance.now() + TIME_SLICE_MS;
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
