import { errorColors, isInteractive, safe } from './terminal.ts';

const ERASE_LINE = '\r\u001b[K';
const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 80;

/** One line on standard error that says what is being waited for. Only a terminal sees it. */
export class Progress {
  private readonly running = new Set<string>();
  private readonly timer: NodeJS.Timeout | undefined;
  private done = 0;
  private frame = 0;
  private drawn = false;

  constructor(
    private readonly total: number,
    enabled: boolean,
  ) {
    if (!enabled || !isInteractive(process.stderr)) return;
    this.timer = setInterval(() => this.draw(), FRAME_MS);
    // Erase the line on Ctrl-C too, or it would stay in front of the shell's prompt.
    process.once('exit', () => this.clear());
  }

  async track<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    this.running.add(name);
    const result = await work();
    this.running.delete(name);
    this.done++;
    return result;
  }

  /** Erases the line so that other output can be printed. The next frame draws it again. */
  clear(): void {
    if (this.drawn) process.stderr.write(ERASE_LINE);
    this.drawn = false;
  }

  stop(): void {
    clearInterval(this.timer);
    this.clear();
  }

  private draw(): void {
    const count = this.total > 1 ? `${this.done}/${this.total} ` : '';
    // Only ASCII has a predictable width, and a line that wraps cannot be erased.
    const names = safe([...this.running].join(', ')).replace(/[^ -~]/g, '?');
    const text = `${count}checking ${names}`.slice(0, (process.stderr.columns || 80) - 3);
    const spinner = FRAMES[this.frame++ % FRAMES.length];
    process.stderr.write(`${ERASE_LINE}${errorColors.cyan(spinner)} ${errorColors.dim(text)}`);
    this.drawn = true;
  }
}

/** Progress that logs show too. A terminal redraws one line; other outputs get a new line every five seconds. */
export function progressLine(): { show(text: string): void; clear(): void } {
  const redraws = isInteractive(process.stderr);
  let nextAt = 0;
  return {
    show(text) {
      if (performance.now() < nextAt) return;
      nextAt = performance.now() + (redraws ? 100 : 5000);
      process.stderr.write(redraws ? ERASE_LINE + errorColors.dim(text) : `${text}\n`);
    },
    clear() {
      nextAt = 0;
      if (redraws) process.stderr.write(ERASE_LINE);
    },
  };
}
