export const DEFAULT_TIMEOUT_MS = 15_000;
export const CLEAN_UP_MS = 2000;
export const MAX_PAGES = 200;
/** How many requests from the server a check answers. */
export const MAX_SERVER_REQUESTS = 5;
/** These two hold for the entries of the other lists as well. */
export const MAX_TOOLS = 5000;
export const MAX_TOOL_BYTES = 2 ** 20;
export const MAX_TOTAL_BYTES = 16 * 2 ** 20;
export const MAX_OAUTH_BYTES = 256 * 1024;
/** Counted from a tool, not from the message around it. */
export const MAX_DEPTH = 100;
/**
 * Once parsed, 16 MiB of `{},` would take twenty times its size. Real lists of 16 MiB have a third of this many values.
 */
export const MAX_VALUES = 1_500_000;
/** Each line of an event is a string of its own until the event ends. */
export const MAX_STREAM_LINES = 500_000;
export const MAX_CALLS = 20;
/** Of one configured call, as JSON. */
export const MAX_CALL_LENGTH = 16_384;
