/** The front page, the overview and the pages of a monitor. */
export const DASHBOARD = `
.hero { display: flex; flex-direction: column; align-items: center; padding-block: clamp(1rem, 8vh, 5rem) clamp(1rem, 6vh, 4rem); text-align: center; }
.hero .lighthouse { width: min(22rem, 80%); height: auto; margin-bottom: 1.25rem; }
.hero h1 { font-size: clamp(1.875rem, 5.5vw, 3rem); letter-spacing: -.035em; line-height: 1.1; }
.hero .lead { margin: .75rem 0 1.75rem; font-size: 1.0625rem; }
.hero .check-form { width: 100%; max-width: 42rem; }
.hero .check-form :is(input, .button) { min-height: 3rem; padding-inline: 1.125rem; font-size: 1rem; }
.check-form { display: grid; grid-template-columns: 1fr auto; gap: .5rem; align-items: start; text-align: left; }
.check-form .notice { grid-column: 1 / -1; order: 1; }
.check-form:has([aria-invalid]) .notice { display: none; }
.check-form label { position: absolute; clip-path: inset(50%); }
.answers, .halves { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 15rem), 1fr)); gap: 1.25rem; }
.answers { gap: 1.5rem 2.5rem; }
.answers h2 { margin-bottom: .25rem; padding-top: .875rem; border-top: 2px solid var(--ink); }

.toolbar { display: flex; flex-wrap: wrap; align-items: center; gap: .75rem 1.5rem; }
.toolbar > :first-child { flex: 99 1 auto; }
.toolbar search { flex: 1 1 17rem; }
.monitors { padding: 0; border: 1px solid var(--line); border-radius: 10px; background: var(--surface); list-style: none; overflow: hidden; }
.monitors > li { position: relative; display: grid; grid-template-columns: 6.25rem minmax(0, 1fr) 15rem 4rem 4rem 5.25rem; gap: .25rem 1rem; align-items: center; min-height: 3.375rem; padding: .5rem var(--pad); font-size: .875rem; }
.monitors > li + li { border-top: 1px solid var(--line); }
.monitors > li:not(.captions):hover { background: var(--sunken); }
.monitors > li > :nth-child(n+4) { text-align: right; }
.monitors .captions { min-height: 0; color: var(--muted); font-size: .75rem; font-weight: 550; }
.monitors .uptime { position: relative; }
.identity p { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; color: var(--muted); }
.identity a { margin-right: .25rem; color: var(--ink); font-size: .9375rem; font-weight: 600; text-decoration: none; }
.identity a::after { content: ""; position: absolute; inset: 0; }
.identity a:focus-visible { outline: 0; }
.identity a:focus-visible::after { outline: 2px solid var(--link); outline-offset: -2px; }
.identity .remark { color: var(--tone); font-size: .8125rem; }
@media (max-width: 60rem) {
  .monitors > li { grid-template-columns: minmax(0, 1fr) 3.75rem 3.5rem; gap: .25rem .5rem; padding-block: .75rem; }
  .monitors .captions, .monitors .checked { display: none; }
  .monitors > .captions + li { border-top: 0; }
  .monitors .identity { grid-area: 1 / 1 / 1 / 4; }
  .monitors .identity p:first-child { margin-right: 6.5rem; }
  .monitors .state { grid-area: 1 / 2 / 1 / 4; place-self: start end; }
  .identity .remark { margin-top: .25rem; white-space: normal; overflow-wrap: anywhere; }
}

.findings { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: .875rem .75rem; align-items: baseline; padding: 0; font-size: .875rem; list-style: none; }
.findings li { display: grid; grid-column: 1 / -1; grid-template-columns: subgrid; align-items: baseline; justify-items: start; overflow-wrap: anywhere; }
@media (max-width: 44rem) { .findings li { display: block; } }
.waterfall { display: grid; gap: .4rem; font-size: .875rem; }
.waterfall > div, .waterfall dd { display: flex; align-items: center; gap: .75rem; }
.waterfall dt { flex: 0 0 5.25rem; color: var(--muted); }
.waterfall dd { flex: 1; min-width: 0; }
.waterfall svg { flex: 1; width: 0; height: .5rem; fill: var(--info-mark); }
.waterfall span { flex: 0 0 3.25rem; text-align: right; }

.chart { display: grid; grid-template-columns: auto minmax(0, 1fr); column-gap: .625rem; padding-top: .375rem; }
.chart .scale { display: flex; flex-direction: column; justify-content: space-between; margin-block: -.5rem; color: var(--muted); font-size: .75rem; line-height: 1rem; text-align: right; }
.chart svg { width: 100%; height: 10.5rem; overflow: visible; }
.chart path { fill: none; stroke-linejoin: round; vector-effect: non-scaling-stroke; }
.chart path.grid { stroke: var(--line); }
.chart path.band { fill: var(--info-mark); opacity: .22; }
.chart path.p50 { stroke: var(--info); stroke-width: 2; }
.chart path.p99 { stroke: var(--info-mark); stroke-dasharray: 3 3; }
.chart path.outage { fill: var(--bad-mark); stroke: var(--bad-mark); opacity: .3; }
.chart rect { fill: var(--ink); opacity: 0; }
.chart rect:hover { opacity: .08; }
.chart .axis { grid-column: 2; }
.legend { grid-column: 1 / -1; display: flex; flex-wrap: wrap; gap: .25rem 1rem; margin-top: .75rem; padding: 0; color: var(--muted); font-size: .8125rem; list-style: none; }
.legend [class] { display: flex; align-items: center; gap: .4rem; color: var(--ink); }
.legend [class]::before { content: ""; width: 1rem; }
.legend .p50::before { border-top: 2px solid var(--info); }
.legend .p99::before { border-top: 1px dashed var(--info-mark); }
.legend .band::before { height: .6rem; background: var(--info-mark); opacity: .3; }
.legend .outage { margin-left: auto; }
.legend .outage::before { width: .375rem; height: .875rem; background: var(--bad-mark); opacity: .45; }

.beside { position: sticky; top: 1rem; }
#trial { scroll-margin-top: 50vh; }
#trial .choices { max-height: 15rem; overflow-y: auto; }
.all-or-some:has([name=all_channels]:checked) fieldset { display: none; }
.window { display: grid; gap: .75rem; min-width: 0; margin: 0; padding: .75rem 1rem 1rem; border: 1px solid var(--line); border-radius: 8px; }
.window > legend { padding-inline: .375rem; color: var(--muted); font-size: .8125rem; }

.tiles { display: grid; grid-template-columns: repeat(auto-fill, minmax(clamp(9rem, 22%, 17rem), 1fr)); gap: .75rem; margin-top: -.5rem; }
.tiles a { display: flex; flex-direction: column; padding: .875rem 1rem; border: 1px solid var(--line); border-radius: 10px; background: var(--surface); color: inherit; text-decoration: none; }
.tiles a:hover { border-color: var(--ink); }
.method { flex: 0 0 3.25rem; color: var(--info); font: 700 .75rem var(--mono); }
`;
