import type { Command } from 'commander';

interface CommandModule {
  register(program: Command): void;
}

/**
 * The commands, grouped under their headings in `--help`. A run loads only the command that it names, but `--help`
 * loads them all, so a command imports its heavy code and libraries inside its action. An action throws `InputError`
 * for exit status 2, or sets `process.exitCode`.
 */
export const COMMANDS: Record<string, Record<string, () => Promise<CommandModule>>> = {
  'Check and gate:': {
    check: () => import('./commands/check.ts'),
    connect: () => import('./commands/connect.ts'),
    diff: () => import('./commands/diff.ts'),
    lock: () => import('./commands/lock.ts'),
    verify: () => import('./commands/verify.ts'),
    login: () => import('./commands/login.ts'),
    logout: () => import('./commands/logout.ts'),
  },
  'Monitor:': {
    init: () => import('./commands/init.ts'),
    serve: () => import('./commands/serve.ts'),
    demo: () => import('./commands/demo.ts'),
    monitors: () => import('./commands/monitors.ts'),
    incidents: () => import('./commands/incidents.ts'),
    silence: () => import('./commands/silence.ts'),
    accept: () => import('./commands/accept.ts'),
  },
  'Operate the service:': {
    keys: () => import('./commands/keys.ts'),
    backup: () => import('./commands/backup.ts'),
    location: () => import('./commands/location.ts'),
    crawl: () => import('./commands/crawl.ts'),
    optout: () => import('./commands/optout.ts'),
  },
};
