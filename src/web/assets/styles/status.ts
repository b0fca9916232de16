/** Public status pages, and the demo's banner. */
export const STATUS = `
.banner { display: flex; align-items: baseline; gap: .75rem; padding: .625rem .875rem; border: 1px dashed var(--edge); border-radius: 10px; }
.banner-label { padding: .125rem .5rem; border-radius: 5px; background: var(--lamp); color: var(--night); font-size: .8125rem; }
.banner a { font-weight: 620; }
.status-page { margin-top: clamp(0rem, 2vh, 1.5rem); }
main:has(> .status-page), main:has(> .status-page) + .colophon { max-width: 56rem; }
.overall { display: flex; align-items: center; gap: 1rem; padding: var(--pad); border-radius: 10px; background: var(--wash); }
.overall::before { content: ""; flex: none; width: 1.375rem; height: 1.375rem; background: var(--mark); clip-path: var(--shape); forced-color-adjust: none; }
.overall h2 { color: var(--tone); font-size: 1.25rem; }
.badges img { max-width: 100%; }
.status-list { padding: 0; list-style: none; }
.status-list > li { padding-block: .875rem; border-top: 1px solid var(--line); }
.status-list > li:last-child { padding-bottom: 0; }
.status-line { display: flex; flex-wrap: wrap; align-items: baseline; gap: .125rem .75rem; }
.status-line > strong { flex: 1; min-width: 5rem; overflow-wrap: anywhere; }
.status-line > .mark { flex: 1 1 15rem; min-width: 0; overflow-wrap: anywhere; }
.status-line > .mark::before { display: inline-block; margin-right: .6em; }
.status-line + .uptime { margin-top: .375rem; }
.status-list > li:not(:last-child) .axis { display: none; }
`;
