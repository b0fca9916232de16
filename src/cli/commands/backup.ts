import type { Command } from 'commander';
import { dbOption } from '../env-options.ts';
import { examples } from '../help.ts';
import { notice, safe } from '../terminal.ts';

export function register(program: Command): void {
  program
    .command('backup')
    .description('Make a consistent copy of a SQLite store, also while it runs')
    .argument('<file>', 'where to write the copy')
    .option('--force', 'replace the file if it exists')
    .addOption(dbOption())
    .addHelpText('after', examples({ 'backup monday.db': 'To restore it: serve --db monday.db' }))
    .action(async (file: string, { db, force = false }: { db: string; force?: boolean }) => {
      const { backUp } = await import('../../hosts/node/storage/backup.ts');
      const secretCopy = backUp(db, file, force);
      const needs = secretCopy
        ? `its secret to ${secretCopy}. Keep both, apart if you can`
        : 'it needs the same LOOKOUT_SECRET';
      notice(safe(`Copied the database to ${file}, and ${needs}.`));
    });
}
