/** Runs in the browser. Every page works without it, in UTC and without updating itself. */
export const SCRIPT = `
const TIME_STYLES = {
  full: { dateStyle: 'medium', timeStyle: 'short' },
  date: { dateStyle: 'medium' },
  clock: { timeStyle: 'short' },
  seconds: { timeStyle: 'medium' },
  exact: { dateStyle: 'full', timeStyle: 'long' },
};
const formats = Object.fromEntries(
  Object.entries(TIME_STYLES).map(([name, options]) => [name, new Intl.DateTimeFormat(undefined, options)]),
);

function localize(root) {
  for (const time of root.querySelectorAll('time[data-as]')) {
    const date = new Date(time.dateTime);
    if (!time.closest('svg')) time.title = formats.exact.format(date);
    if (formats[time.dataset.as]) time.textContent = formats[time.dataset.as].format(date);
  }
}

const identify = (element) => element.tagName + (element.getAttribute('href') ?? element.textContent);

/** Keeps what the viewer has unfolded, selected or focused. */
function replace(region, fresh) {
  const selection = getSelection();
  if (!selection.isCollapsed && region.contains(selection.anchorNode)) return;
  if (region.querySelector('[aria-busy]')) return;
  localize(fresh);
  const unfolded = new Map([...region.querySelectorAll('summary')].map((it) => [identify(it), it.parentNode.open]));
  for (const it of fresh.querySelectorAll('summary')) it.parentNode.open = unfolded.get(identify(it)) ?? it.parentNode.open;
  if (region.isEqualNode(fresh)) return;
  const focused = region.contains(document.activeElement) && identify(document.activeElement);
  region.replaceWith(fresh);
  if (!focused) return;
  const twin = [...fresh.querySelectorAll('a, button, summary')].find((element) => identify(element) === focused);
  twin?.focus({ preventScroll: true });
}

let timer;
let turn = 0;
let pressing = false;

async function refresh() {
  const mine = ++turn;
  if (document.hidden || pressing) return schedule();
  try {
    const response = await fetch(location.href, { headers: { 'x-refresh': '1' }, signal: AbortSignal.timeout(15000) });
    const page = new DOMParser().parseFromString(await response.text(), 'text/html');
    if (mine !== turn) return;
    // Signed out, or what the page shows is gone.
    if (response.redirected || response.status === 404) return location.reload();
    if (!response.ok) throw new Error(response.statusText);
    for (const fresh of page.querySelectorAll('[data-live]')) {
      const region = document.getElementById(fresh.id);
      if (!region) return location.reload();
      if (!pressing) replace(region, fresh);
    }
    document.title = page.title;
    document.body.dataset.refresh = page.body.dataset.refresh ?? '';
    document.getElementById('stale').hidden = true;
  } catch {
    document.getElementById('stale').hidden = false;
  }
  schedule();
}

function schedule(seconds = Number(document.body.dataset.refresh)) {
  clearTimeout(timer);
  if (seconds) timer = setTimeout(refresh, seconds * 1000);
}

// A link that is replaced between press and release is not followed.
addEventListener('pointerdown', () => (pressing = true));
for (const type of ['pointerup', 'pointercancel', 'contextmenu']) addEventListener(type, () => (pressing = false));

document.addEventListener('visibilitychange', () => document.body.dataset.refresh && schedule(0.01));

addEventListener('input', ({ target }) => {
  if (!target.form?.matches('[data-filter]') || !document.body.dataset.refresh) return;
  const query = [...new FormData(target.form)].filter(([, value]) => value);
  history.replaceState(null, '', query.length ? '?' + new URLSearchParams(query) : location.pathname);
  schedule(0.15);
});

addEventListener('submit', (event) => {
  const { target: form, submitter } = event;
  if (form.method !== 'post') return;
  if (form.querySelector('[aria-busy]')) return event.preventDefault();
  submitter?.setAttribute('aria-busy', 'true');
  // The viewer may stop the request.
  setTimeout(() => submitter?.removeAttribute('aria-busy'), 20000);
});

addEventListener('pageshow', () => {
  for (const button of document.querySelectorAll('[aria-busy]')) button.removeAttribute('aria-busy');
});

addEventListener('click', async ({ target }) => {
  if (!target.matches('[data-copy]')) return;
  const text = target.previousElementSibling;
  // Plain http has no clipboard, but the text can be left selected.
  if (!navigator.clipboard) return getSelection().selectAllChildren(text);
  await navigator.clipboard.writeText(text.textContent);
  target.textContent = 'Copied';
  setTimeout(() => (target.textContent = 'Copy'), 1500);
});

localize(document);
document.getElementById('zone').textContent = formats.full.resolvedOptions().timeZone.replaceAll('_', ' ');
document.querySelector('[aria-invalid]')?.focus();
schedule();
`;
