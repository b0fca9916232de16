export const PRODUCT_NAME = 'mcp-lookout';
/** A test keeps this equal to the package's version. */
export const PRODUCT_VERSION = '0.2.0';
export const USER_AGENT = `${PRODUCT_NAME}/${PRODUCT_VERSION}`;
