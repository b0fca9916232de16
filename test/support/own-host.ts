const { pid } = process;

/**
 * A loopback address of this process alone, for a server whose port is still tried after it has stopped. On 127.0.0.1
 * another test's server may have been given that port meanwhile.
 */
export const OWN_HOST = `127.${64 + (pid >> 16)}.${(pid >> 8) & 255}.${pid & 255}`;
