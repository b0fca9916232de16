import { Actor, type Dataset } from 'apify';
import { cutRow, isRefused, isTooLarge, type Row } from './row.ts';

/** Priced in .actor/pay_per_event.json. */
const CHECK_EVENT = 'check-completed';

/**
 * The rows and charges of one run. A row is stored before it is charged, and a restarted run passes over the rows that
 * it finds: so a crash can lose a charge, but never repeat one.
 */
export class Ledger {
  private constructor(
    private readonly dataset: Dataset<Row>,
    private readonly done: Set<number>,
    /** Checks from before a restart that the SDK has not heard of. */
    private readonly uncounted: number,
  ) {}

  static async open(): Promise<Ledger> {
    const dataset = await Actor.openDataset<Row>();
    const rows = await dataset.map(({ index, error }) => ({ index, error }), { fields: ['index', 'error'] });
    const charged = rows.filter((row) => !isRefused(row)).length;
    const uncounted = Math.max(0, charged - Actor.getChargingManager().getChargedEventCount(CHECK_EVENT));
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

  async record(row: Row): Promise<void> {
    await this.dataset.pushData(await fitted(row));
    this.done.add(row.index);
    // Where rows have a price of their own, this one may have used up the budget. The SDK would then overcharge.
    if (!isRefused(row) && this.affordable() > 0) await Actor.charge({ eventName: CHECK_EVENT });
  }
}

async function fitted(row: Row): Promise<Row> {
  if (!isTooLarge(row)) return row;
  const key = `ROW-${row.index}`;
  await Actor.setValue(key, row);
  return cutRow(row, key);
}
