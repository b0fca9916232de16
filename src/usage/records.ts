// Cuts a stream of text into JSON objects that are small enough to parse, so that a file of any size can be read.

/** A longer record is not read. It may be a tool's result with an image in it, but hardly a call. */
const MAX_RECORD_CHARACTERS = 2 ** 24;
/** What is kept of such a record, to tell whether it was a call. */
const HEAD_CHARACTERS = 4096;

/** An OTLP export is one object of any size. Its records are the objects in the arrays named `spans`. */
const EXPORT_KEY = 'resourceSpans';
const SPANS_KEY = 'spans';
const MAX_KEY_LENGTH = EXPORT_KEY.length;

/** What may begin a line inside an object that is printed over several lines. Any other line follows one that was cut off. */
const CONTINUES_OBJECT = /[\s"\]}]/;

export interface TextRecord {
  /** It may not be valid JSON, if it was cut off or is too long. */
  text: string;
  line: number;
}

/**
 * Finds the outermost objects in JSON Lines, in printed JSON, in an array, or after a log line's prefix. Whatever lies
 * between them is passed over.
 */
export class RecordSplitter {
  private readonly onRecord: (record: TextRecord) => void;
  private line = 1;
  /** Counts the open objects and arrays. */
  private depth = 0;
  private isAtLineStart = false;
  private isInString = false;
  private isEscaped = false;
  /** The start of the last string outside a record or at its top level, which is a member's name if an array opens next. */
  private key = '';
  /** The depth inside the `spans` array that is open, or 0. */
  private spansDepth = 0;
  private record: (TextRecord & { depth: number; length: number }) | undefined;

  constructor(onRecord: (record: TextRecord) => void) {
    this.onRecord = onRecord;
  }

  write(chunk: string): void {
    const inString = /["\\\n]/g;
    /** Where the open record's text begins in this chunk. */
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      if (this.isInString && !this.isEscaped) {
        inString.lastIndex = at;
        const end = inString.test(chunk) ? inString.lastIndex - 1 : chunk.length;
        const mayBeKey = (this.depth === 1 || !this.record) && this.key.length <= MAX_KEY_LENGTH;
        if (mayBeKey) this.key += chunk.slice(at, Math.min(end, at + MAX_KEY_LENGTH + 1));
        at = end;
      }
      const char = chunk[at];
      if (char === undefined) break;
      const isCutOff = this.isInString
        ? char === '\n'
        : this.isAtLineStart && this.depth > 0 && !CONTINUES_OBJECT.test(char);
      if (isCutOff) this.end(chunk.slice(start, at));
      this.isAtLineStart = char === '\n';

      if (char === '\n') this.line++;
      else if (this.isInString) {
        this.isInString = this.isEscaped || char === '\\';
        this.isEscaped = !this.isEscaped && char === '\\';
      } else if (char === '{') {
        if (!this.record && this.depth === this.spansDepth) {
          this.record = { text: '', line: this.line, depth: this.depth, length: 0 };
          start = at;
        }
        this.depth++;
      } else if (this.depth > 0) {
        if (char === '"') {
          this.isInString = true;
          this.key = '';
        } else if (char === '[') this.openArray();
        else if (char === '}' || char === ']') {
          if (--this.depth < this.spansDepth) this.spansDepth = 0;
          if (this.depth === this.record?.depth) this.emit(chunk.slice(start, at + 1));
        }
      }
    }
    this.append(chunk.slice(start));
  }

  /** Gives up what is open, at the end of the file or of a line that was cut off. */
  end(lastText = ''): void {
    this.emit(lastText);
    [this.depth, this.spansDepth, this.isInString, this.isEscaped] = [0, 0, false, false];
  }

  private openArray(): void {
    this.depth++;
    if (this.depth === 2 && this.key === EXPORT_KEY) this.record = undefined;
    else if (!this.record && this.key === SPANS_KEY) this.spansDepth = this.depth;
  }

  private append(text: string): void {
    const { record } = this;
    if (!record) return;
    record.length += text.length;
    record.text = record.length > MAX_RECORD_CHARACTERS ? record.text.slice(0, HEAD_CHARACTERS) : record.text + text;
  }

  private emit(lastText: string): void {
    this.append(lastText);
    if (this.record) this.onRecord(this.record);
    this.record = undefined;
  }
}
