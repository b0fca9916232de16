/** The parts that pages are made of. */
export const BLOCKS = `
.page-heading { display: flex; flex-wrap: wrap; align-items: end; justify-content: space-between; gap: .875rem 1.5rem; }
.page-heading > :first-child { flex: 1 1 20rem; min-width: 0; }
h1:has(.badge) { display: flex; flex-wrap: wrap; align-items: center; gap: .375rem .75rem; }
h1 .badge { font-size: .875rem; letter-spacing: 0; }
.lead { margin-top: .375rem; color: var(--muted); overflow-wrap: anywhere; }
.back { display: inline-block; margin-bottom: .375rem; color: var(--muted); font-size: .875rem; text-decoration: none; overflow-wrap: anywhere; }
.back::before { content: "← " / ""; }
.back:hover { color: var(--link); }

.card, .figures { border: 1px solid var(--line); border-radius: 10px; background: var(--surface); }
.card { display: flex; flex-direction: column; gap: .875rem; min-width: 0; padding: var(--pad); }
.card-heading { display: flex; flex-wrap: wrap; align-items: baseline; justify-content: space-between; gap: .375rem 1rem; }
.card-heading .aside { display: flex; flex-wrap: wrap; align-items: center; gap: .5rem .75rem; color: var(--muted); font-size: .875rem; }

.badge { display: inline-flex; align-items: center; gap: .45em; padding: .125em .65em .125em .55em; border-radius: 5px;
  background: var(--wash); color: var(--tone); font-size: .8125rem; font-weight: 600; line-height: 1.55; white-space: nowrap; }
.badge::before, .notice::before, .mark::before {
  content: ""; flex: none; width: .75em; height: .75em; background: var(--mark); clip-path: var(--shape); forced-color-adjust: none;
}
.tag { padding: .0625rem .4rem; border: 1px solid var(--line); border-radius: 4px; color: var(--muted); font-size: .75rem; font-weight: 450; white-space: nowrap; }
.notice { display: flex; align-items: baseline; gap: .75rem; padding: .75rem 1rem; border-radius: 8px; background: var(--wash); }
.notice > div { flex: 1; min-width: 0; overflow-wrap: anywhere; }
.notice .code { margin-top: .5rem; background: var(--surface); }

.empty { display: flex; flex-direction: column; align-items: center; gap: .75rem; padding: clamp(1.5rem, 7vh, 4rem) 0; text-align: center; }
.empty h2 { font-size: 1.25rem; }
.empty > p { max-width: 52ch; color: var(--muted); }
.lighthouse .beam { fill: var(--lamp); opacity: .8; mask-image: linear-gradient(90deg, transparent, #000 45% 55%, transparent); }
.lighthouse .tower { fill: var(--surface); stroke: var(--ink); stroke-width: 1.6; stroke-linejoin: round; }
.lighthouse .sea { stroke: var(--edge); stroke-width: 1.6; stroke-linecap: round; }

.facts { display: grid; grid-template-columns: minmax(6.5rem, max-content) minmax(0, 1fr); gap: .5rem 1rem; font-size: .875rem; }
.facts > div { display: contents; }
.facts dt { color: var(--muted); }
.facts dd { overflow-wrap: anywhere; }
.figures { display: flex; flex-wrap: wrap; overflow: hidden; }
.figures > div { flex: 1 1 9.5rem; min-width: 0; padding: .875rem var(--pad); box-shadow: -1px 0 var(--line), 0 -1px var(--line); }
.figures dt, .figures .note { color: var(--muted); font-size: .8125rem; }
.figures dt + dd { font-size: 1.375rem; font-weight: 620; letter-spacing: -.02em; }

.table { width: 100%; border-collapse: collapse; font-size: .875rem; }
.table th { color: var(--muted); font-size: .75rem; font-weight: 550; text-align: left; }
.table :is(th, td) { padding: .55rem 1rem .55rem 0; vertical-align: baseline; }
.table :is(th, td):last-child { padding-right: 0; }
.table thead :is(th, td) { padding-top: 0; }
.table tbody tr { border-top: 1px solid var(--line); }
.table tbody tr:last-child td { padding-bottom: 0; }
.table .actions { justify-content: end; }
.table :is(a, strong) { overflow-wrap: anywhere; }
.pager { display: flex; justify-content: end; gap: .5rem; }

.code { display: flex; align-items: start; gap: .5rem; padding: .375rem .375rem .375rem .75rem; border: 1px solid var(--line); border-radius: 7px; background: var(--sunken); text-align: left; }
.code pre { flex: 1; min-width: 0; padding-block: .25rem; font-size: .8125rem; white-space: pre-wrap; }

.entry { border-top: 1px solid var(--line); }
.operation { color: inherit; text-decoration: none; }
.operation code { color: var(--link); font-weight: 600; }
.entry > summary, .operation { display: flex; align-items: baseline; gap: .625rem; padding: .625rem 0; cursor: pointer; list-style: none; }
.entry > summary::-webkit-details-marker { display: none; }
.entry > summary::before { content: ""; flex: none; width: .5rem; height: .6rem; background: var(--edge); clip-path: polygon(0 0, 100% 50%, 0 100%); }
.entry[open] > summary::before { rotate: 90deg; }
.entry > summary time { font-size: .875rem; font-weight: 560; }
.entry > summary code { font-weight: 600; }
details.entry > :not(summary) { margin: 0 0 1rem 1.125rem; }
.card > .entries:first-child > .entry:first-child { border-top: 0; }
.card > .entries:first-child > .entry:first-child > summary { padding-top: 0; }
.entries > .entry:last-child:not([open]) > summary { padding-bottom: 0; }
.gist { flex: 1; min-width: 0; overflow: hidden; color: var(--muted); font-size: .875rem; text-overflow: ellipsis; white-space: nowrap; }
.entry[open] > summary > .gist { visibility: hidden; }

@media (max-width: 44rem) {
  .table thead { display: none; }
  .table, .table :is(tbody, tr) { display: block; }
  .table tbody tr { padding-block: .625rem; }
  .card > .table:first-child tbody tr:first-child { padding-top: 0; border-top: 0; }
  .table tbody tr td { display: flex; align-items: baseline; gap: .75rem; padding: .125rem 0; }
  .table tbody tr td:empty { display: none; }
  .table td > div { flex: 1; min-width: 0; }
  .table td[data-label]::before { content: attr(data-label); flex: 0 0 5rem; color: var(--muted); font-size: .75rem; }
  .table .actions { justify-content: start; margin-top: .25rem; }
}
`;
