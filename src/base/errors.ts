/** A URL or setting that cannot be used. The message names the cause. */
export class InputError extends Error {}
