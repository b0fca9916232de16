// Stylesheets and browser scripts are imported as their text. Each tool is told so in its own config: scripts/build.js,
// scripts/register.js, vitest.config.ts and the two wrangler files.

declare module '*.css' {
  const text: string;
  export default text;
}

declare module '*.browser.js' {
  const text: string;
  export default text;
}
