/** Uptime, tools and drift. */
export const REPORTS = `
.days { display: flex; align-items: end; gap: 2px; height: 1.625rem; forced-color-adjust: none; }
.days i { flex: 1; height: 46%; border-radius: 1.5px; background: var(--mark); }
.days .none { height: 3px; background: var(--line); }
.days .warn { height: 74%; }
.days .bad { height: 100%; }
.days i:hover { opacity: .65; }
.uptime.large .days { gap: clamp(1px, .3vw, 4px); height: 2.75rem; }
.axis { display: flex; justify-content: space-between; margin-top: .375rem; color: var(--muted); font-size: .75rem; }

.parameters h3 { margin: .25rem 0 .375rem; font-size: .875rem; }
.parameters td:first-child { width: 30%; }
.parameters td:nth-child(2) { width: 17%; }
@media (max-width: 44rem) {
  .parameters .table tbody tr { display: flex; flex-wrap: wrap; column-gap: .75rem; align-items: baseline; }
  .parameters .table tbody td { width: auto; }
  .parameters .table tbody td:last-child { width: 100%; }
  .parameters .table td[data-label]::before { display: none; }
}

.drift, .changes { display: flex; flex-direction: column; gap: .75rem; padding: 0; list-style: none; }
.drift { gap: 1.125rem; }
.drift > li { display: flex; flex-direction: column; gap: .375rem; padding-left: .875rem; border-left: 3px solid var(--mark, var(--line)); font-size: .875rem; overflow-wrap: anywhere; }
.changed-tool, .changed-tool label { display: flex; align-items: center; gap: .25rem .625rem; }
.changed-tool { flex-wrap: wrap; }
.changed-tool code { font-size: .875rem; font-weight: 650; }
.changes > li { display: flex; flex-direction: column; gap: .375rem; }
.changes .badge { margin-right: .25rem; }
.rule { color: var(--muted); font: .75rem var(--mono); white-space: nowrap; }
figcaption { margin-bottom: .25rem; color: var(--muted); font-size: .8125rem; }
.word-diff { padding: .5rem .75rem; border-radius: 7px; background: var(--sunken); white-space: pre-wrap; }
ins, del { border-radius: 3px; }
ins { background: var(--good-wash); color: var(--good); font-weight: 620; text-decoration: none; }
del + ins { margin-left: .25em; }
del { background: var(--bad-wash); color: var(--bad); }
`;
