/** Colours, type and the frame of every page. */
export const BASE = `
:root {
  color-scheme: light dark;
  --page: #f5f4f0; --surface: #fff; --sunken: #f5f4f0; --line: #e2e0d9; --edge: #868c92;
  --ink: #12222f; --muted: #56626d; --link: #0b5c8e; --action: #0d2436; --on-action: #fff;
  --night: #0d2436; --lamp: #ffcf5c;
  --good: #0d6b57; --good-mark: #3fa58c; --good-wash: #e2f3ed;
  --warn: #80520a; --warn-mark: #e09b1a; --warn-wash: #fcf0d4;
  --bad: #ad2318; --bad-mark: #dc4436; --bad-wash: #fde9e6;
  --info: #0b5c8e; --info-mark: #3a8cc4; --info-wash: #e4f0f9;
  --idle: #505b65; --idle-mark: #868c92; --idle-wash: #ecebe6;
  --mono: ui-monospace, "SF Mono", "Cascadia Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
  --gutter: clamp(1rem, 3vw, 2rem); --pad: clamp(1rem, 2.4vw, 1.375rem);
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0a141d; --surface: #111f2b; --sunken: #0c1822; --line: #223443; --edge: #64788a;
    --ink: #e6ecf1; --muted: #9aabb9; --link: #84c5f2; --action: #ffcf5c; --on-action: #0d2436;
    --good: #6fd6b9; --good-mark: #2f9a80; --good-wash: #10332f;
    --warn: #f5c469; --warn-mark: #e5a52e; --warn-wash: #352b15;
    --bad: #ff9d92; --bad-mark: #f0594b; --bad-wash: #3d1d1e;
    --info: #84c5f2; --info-mark: #4a9fd8; --info-wash: #122f45;
    --idle: #aab9c5; --idle-mark: #778a9a; --idle-wash: #1c2c3a;
  }
}
.good, .compatible { --tone: var(--good); --mark: var(--good-mark); --wash: var(--good-wash); --shape: circle(46%); }
.warn, .risky { --tone: var(--warn); --mark: var(--warn-mark); --wash: var(--warn-wash); --shape: polygon(50% 0, 100% 95%, 0 95%); }
.bad, .breaking { --tone: var(--bad); --mark: var(--bad-mark); --wash: var(--bad-wash);
  --shape: polygon(20% 0, 50% 30%, 80% 0, 100% 20%, 70% 50%, 100% 80%, 80% 100%, 50% 70%, 20% 100%, 0 80%, 30% 50%, 0 20%); }
.info { --tone: var(--info); --mark: var(--info-mark); --wash: var(--info-wash); --shape: polygon(50% 0, 100% 50%, 50% 100%, 0 50%); }
.idle, .cosmetic, .paused { --tone: var(--idle); --mark: var(--idle-mark); --wash: var(--idle-wash); --shape: inset(36% 0); }
.paused { --shape: polygon(8% 0, 40% 0, 40% 100%, 60% 100%, 60% 0, 92% 0, 92% 100%, 8% 100%); }

*, ::before, ::after { box-sizing: border-box; }
[hidden] { display: none !important; }
body {
  margin: 0; min-height: 100vh; display: flex; flex-direction: column; background: var(--page); color: var(--ink);
  font: .9375rem/1.5 Inter, system-ui, -apple-system, "Segoe UI", sans-serif; overflow-wrap: break-word;
}
h1, h2, h3, p, ul, dl, dd, figure, pre { margin: 0; }
h1 { font-size: clamp(1.5rem, 3.4vw, 1.875rem); line-height: 1.2; letter-spacing: -.025em; font-weight: 650; overflow-wrap: anywhere; }
h2 { font-size: 1.0625rem; letter-spacing: -.012em; font-weight: 620; }
h3 { font-size: 1em; font-weight: 620; }
strong { font-weight: 620; }
a { color: var(--link); text-underline-offset: .18em; text-decoration-thickness: 1px; }
code, pre, .mono { font-family: var(--mono); font-size: .875em; overflow-wrap: anywhere; }
time { white-space: nowrap; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
.muted { color: var(--muted); }
.small { font-size: .8125rem; }
.number { font-variant-numeric: tabular-nums; white-space: nowrap; }
.prose { white-space: pre-line; max-width: 78ch; overflow-wrap: anywhere; }
.eyebrow { color: var(--muted); font-size: .75rem; font-weight: 600; letter-spacing: .08em; text-transform: uppercase; }
.unseen, .skip:not(:focus) { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
.skip { padding: .5rem var(--gutter); }

main, .masthead-inner, .colophon { width: 100%; max-width: 76rem; margin-inline: auto; padding-inline: var(--gutter); }
main { flex: 1; padding-block: clamp(1.25rem, 3vw, 2.25rem); }
main, .stack { display: flex; flex-direction: column; gap: 1.25rem; min-width: 0; }
.stack.tight { gap: .625rem; }
.stack:empty { display: none; }
.narrow { width: 100%; max-width: 32rem; margin: 6vh auto 0; }
.medium { width: 100%; max-width: 52rem; margin-inline: auto; }
.columns { display: grid; grid-template-columns: minmax(0, 1fr) 22rem; gap: 1.25rem; align-items: start; }
.actions { display: flex; flex-wrap: wrap; gap: .5rem; align-items: center; }
.colophon { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 1rem; padding-block: 1.5rem; color: var(--muted); font-size: .8125rem; }

.masthead { background: var(--night); color: #b9c8d4; }
.masthead-inner { display: flex; align-items: center; gap: 0 2rem; }
.masthead a, .masthead button { color: inherit; text-decoration: none; white-space: nowrap; }
.masthead a:hover, .masthead button:hover { color: #fff; }
.masthead :focus-visible { outline-color: var(--lamp); outline-offset: -2px; }
.masthead .brand { display: flex; align-items: center; gap: .5rem; height: 3.5rem; color: #fff; font-size: 1.0625rem; font-weight: 650; letter-spacing: -.02em; }
.masthead nav { display: flex; gap: 0 1.375rem; font-size: .875rem; font-weight: 500; }
.masthead nav a { line-height: 3.5rem; }
.masthead nav [aria-current] { color: #fff; box-shadow: inset 0 -3px var(--lamp); }
.account { display: flex; align-items: center; gap: .875rem; margin-left: auto; font-size: .875rem; }
.account span { max-width: 7rem; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.account button, .account a { padding: .25rem .75rem; border: 1px solid #3d566a; border-radius: 6px; background: none; font: inherit; cursor: pointer; }

@media (max-width: 60rem) {
  .columns { grid-template-columns: minmax(0, 1fr); }
  .masthead-inner { flex-wrap: wrap; column-gap: .5rem; }
  .masthead nav { order: 1; width: 100%; flex-wrap: wrap; column-gap: 1.125rem; }
  .masthead nav a { line-height: 2.25rem; }
}
`;
