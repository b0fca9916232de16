// Finds the JSON objects in a stream of any text and size, without parsing them.

/** A longer object is never held whole, so only what is inside it can be read. */
const MAX_CHARACTERS = 2 ** 24;
const MAX_DEPTH = 200;

/** What may begin a line inside an object that is printed over several lines. Any other line follows one that was cut off. */
const CONTINUES_OBJECT = /[\s"\]}]/;

/** An object, or a string that may have one written in it. It is not valid JSON if it was cut off or is too long. */
export interface Fragment {
  /** Offsets in the stream. A string starts after its opening quote. */
  start: number;
  end: number;
  line: number;
  isString: boolean;
  hasBrace: boolean;
  inner: Fragment[];
}

/** Reports the outermost fragments. Whatever lies between them, such as a log line's prefix, is passed over. */
export class FragmentScanner {
  private readonly onFragment: (fragment: Fragment) => void;
  /** The outermost first. */
  private readonly open: Fragment[] = [];
  /** How many of the open fragments grew too long, and were reported unfinished. */
  private tooLong = 0;
  private buffer = '';
  private bufferStart = 0;
  private line = 1;
  private isAtLineStart = false;
  private isEscaped = false;

  constructor(onFragment: (fragment: Fragment) => void) {
    this.onFragment = onFragment;
  }

  write(chunk: string): void {
    const { open } = this;
    let at = this.bufferStart + this.buffer.length;
    this.buffer += chunk;
    for (let index = 0; index < chunk.length; index++) this.scan(chunk[index] as string, at++);

    for (let held = open[this.tooLong]; held && at - held.start > MAX_CHARACTERS; held = open[this.tooLong]) {
      this.onFragment({ ...held, end: open[++this.tooLong]?.start ?? at, inner: held.inner.splice(0) });
    }
    const start = open[this.tooLong]?.start ?? at;
    [this.buffer, this.bufferStart] = [this.text(start, at), start];
  }

  /** Closes what is open, at the end of the stream or of a line that was cut off. */
  end(at = this.bufferStart + this.buffer.length): void {
    while (this.open.length > 0) this.close(at);
    this.isEscaped = false;
  }

  /** Any part of the fragment that is being reported. */
  text(start: number, end: number): string {
    return this.buffer.slice(start - this.bufferStart, end - this.bufferStart);
  }

  /** Its text without the fragments inside it. */
  ownText({ start, end, inner }: Fragment): string {
    const gaps = inner.map((fragment, index) => this.text(inner[index - 1]?.end ?? start, fragment.start));
    return gaps.join('') + this.text(inner.at(-1)?.end ?? start, end);
  }

  private scan(char: string, at: number): void {
    if (this.open.length > MAX_DEPTH || (this.isAtLineStart && !CONTINUES_OBJECT.test(char))) this.end(at);
    this.isAtLineStart = char === '\n';
    const current = this.open.at(-1);
    if (char === '\n') {
      if (current?.isString) this.end(at);
      this.line++;
    } else if (current?.isString) {
      if (char === '{') current.hasBrace = true;
      else if (char === '"' && !this.isEscaped) this.close(at + 1);
      this.isEscaped = char === '\\' && !this.isEscaped;
    } else if (char === '{') this.begin(at, false);
    else if (current) {
      if (char === '}') this.close(at + 1);
      else if (char === '"') this.begin(at + 1, true);
      // Quotes outside an object may be unbalanced, so a string there shows only by its escapes: `msg="{\"id\":1}"`.
      else if (char === '\\' && at === current.start + 1) current.isString = this.isEscaped = true;
    }
  }

  private begin(start: number, isString: boolean): void {
    this.open.push({ start, end: start, line: this.line, isString, hasBrace: !isString, inner: [] });
  }

  private close(end: number): void {
    const fragment = this.open.pop() as Fragment;
    fragment.end = end;
    if (this.open.length < this.tooLong) this.tooLong--;
    else if (!fragment.hasBrace) return;
    else if (this.open.length === this.tooLong) this.onFragment(fragment);
    else this.open.at(-1)?.inner.push(fragment);
  }
}
