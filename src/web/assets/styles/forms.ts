export const FORMS = `
.button { display: inline-flex; align-items: center; justify-content: center; gap: .4rem; min-height: 2.375rem; padding: 0 .9rem;
  border: 1px solid color-mix(in srgb, var(--edge) 55%, transparent); border-radius: 7px; background: var(--surface); color: var(--ink);
  font: inherit; font-size: .875rem; font-weight: 560; text-decoration: none; white-space: nowrap; cursor: pointer; }
.button:hover { border-color: var(--ink); }
.button.primary { border-color: var(--action); background: var(--action); color: var(--on-action); }
.button.primary:hover { background: color-mix(in srgb, var(--action) 86%, var(--surface)); }
.button.danger { color: var(--bad); }
.button.danger:hover { border-color: var(--bad); }
.button.small { min-height: 1.75rem; padding: 0 .6rem; font-size: .8125rem; }
.button[aria-busy] { cursor: progress; }
.button[aria-busy]::before { content: ""; width: .85em; height: .85em; border: 2px solid; border-right-color: transparent; border-radius: 50%; }
@media (prefers-reduced-motion: no-preference) { .button[aria-busy]::before { animation: turn .8s linear infinite; } }
@keyframes turn { to { rotate: 1turn; } }
@media (scripting: none) { [data-copy] { display: none; } }
form.inline { display: contents; }

input:not([type=checkbox]), select, textarea { width: 100%; min-height: 2.375rem; padding: .4rem .7rem; border: 1px solid var(--edge);
  border-radius: 7px; background: var(--surface); color: inherit; font: inherit; }
textarea { display: block; font-family: var(--mono); font-size: .8125rem; resize: vertical; }
input.secret:not(:focus, :placeholder-shown) { -webkit-text-security: disc; }
::placeholder { color: var(--muted); opacity: .8; }
:is(input:not([type=checkbox]), select, textarea):focus-visible { outline-offset: -1px; }
input[type=checkbox] { flex: none; width: 1rem; height: 1rem; margin: 0; accent-color: var(--action); }
:is(input, select, textarea)[aria-invalid] { border-color: var(--bad-mark); box-shadow: 0 0 0 1px var(--bad-mark); outline-color: var(--bad-mark); }
@media (pointer: coarse) { input:not([type=checkbox]), select, textarea { font-size: 1rem; } }

.field { min-width: 0; margin: 0; padding: 0; border: 0; }
.field > :is(label, legend) { display: block; margin-bottom: .3rem; padding: 0; font-size: .875rem; font-weight: 560; }
.notes p { margin-top: .3rem; color: var(--muted); font-size: .8125rem; }
.notes .error { color: var(--bad); font-weight: 560; }
.field.checkbox { display: grid; grid-template-columns: auto 1fr; gap: 0 .6rem; align-items: center; align-content: start; }
.field.checkbox > label, .field.checkbox .notes p { margin: 0; }
.field.checkbox .notes { grid-column: 2; }
.fields { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 13rem), 1fr)); gap: 1rem; }
.choices { display: flex; flex-wrap: wrap; gap: .375rem; }
.choices label { display: flex; align-items: center; gap: .45rem; padding: .3rem .6rem; border: 1px solid var(--line); border-radius: 6px; font-size: .875rem; overflow-wrap: anywhere; cursor: pointer; }
.choices label:has(:checked) { border-color: var(--edge); background: var(--sunken); }

.tabs { display: flex; flex-wrap: wrap; gap: .25rem; }
.tabs a { display: flex; align-items: center; gap: .45rem; padding: .3rem .7rem; border: 1px solid transparent; border-radius: 7px; color: var(--muted); font-size: .875rem; font-weight: 520; text-decoration: none; }
.tabs a:hover { color: var(--ink); }
.tabs [aria-current] { border-color: var(--edge); background: var(--surface); color: var(--ink); }
`;
