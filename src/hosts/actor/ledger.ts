import { Actor, type Dataset } from 'apify';
import { cutRow, isRefused, isTooLarge, type Row } from './row.ts';

/** Priced in .actor/pay_per_event.json. */
const CHECK_EVENT = 'check-completed';

const countCharged = (rows: readonly Pick<Row, 'error'>[]): number => rows.filter((row) => !isRefused(row)).length;

/**
 * The rows and charges of one run. A row is stored before it is charged, and a restarted run skips the rows that are
 * already stored. So a crash can lose charges, but never repeat one.
 */
export class Ledger {
  private constructor(
    private readonly dataset: Dataset<Row>,
    private readonly done: Set<number>,
    /** Checks from before a restart that are missing from the SDK's count of charges. */
    private readonly uncounted: number,
  ) {}

  static async open(): Promise<Ledger> {
    const dataset = await Actor.openDataset<Row>();
    const rows = await dataset.map(({ index, error }) => ({ index, error }), { fields: ['index', 'error'] });
    const uncounted = Math.max(0, countCharged(rows) - Actor.getChargingManager().getChargedEventCount(CHECK_EVENT));
    return new Ledger(dataset, new Set(rows.map(({ index }) => index)), uncounted);
  }

  get size(): number {
    return this.done.size;
  }

  has(index: number): boolean {
    return this.done.has(index);
  }

  /** How many more checks the user's budget covers. */
  affordable(): number {
    return Actor.getChargingManager().calculateMaxEventChargeCountWithinLimit(CHECK_EVENT) - this.uncounted;
  }

  async record(rows: readonly Row[]): Promise<void> {
    if (rows.length === 0) return;
    await this.dataset.pushData(await Promise.all(rows.map(fitToDataset)));
    for (const { index } of rows) this.done.add(index);
    // Where rows have a price of their own, these may have used up the budget. The SDK would then overcharge.
    const count = Math.min(countCharged(rows), this.affordable());
    if (count > 0) await Actor.charge({ eventName: CHECK_EVENT, count });
  }
}

async function fitToDataset(row: Row): Promise<Row> {
  if (!isTooLarge(row)) return row;
  const key = `ROW-${row.index}`;
  await Actor.setValue(key, row);
  return cutRow(row, key);
}
