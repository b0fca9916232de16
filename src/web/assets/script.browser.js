// Runs in the browser. Every page works without it, but then shows times in UTC and does not refresh itself.

/** @type {Record<string, Intl.DateTimeFormatOptions>} */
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

/** @param {ParentNode} root */
function localizeTimes(root) {
  for (const time of root.querySelectorAll('time')) {
    if (time.dataset.as === undefined) continue;
    const date = new Date(time.dateTime);
    if (!time.closest('svg')) time.title = formats.exact.format(date);
    const format = formats[time.dataset.as];
    if (format) time.textContent = format.format(date);
  }
}

/**
 * Matches an element with its counterpart in a refreshed page.
 * @param {Element} element
 */
const keyOf = (element) => element.tagName + (element.getAttribute('href') ?? element.textContent);

/** @param {HTMLDetailsElement} details */
const summaryKeyOf = (details) => keyOf(details.querySelector('summary') ?? details);

/**
 * Replaces a region of the page, but keeps what the viewer has expanded, selected or focused.
 * @param {Element} region
 * @param {Element} fresh
 */
function replaceRegion(region, fresh) {
  const selection = getSelection();
  if (selection && !selection.isCollapsed && region.contains(selection.anchorNode)) return;
  if (region.querySelector('[aria-busy]')) return;
  localizeTimes(fresh);
  const wasOpen = new Map([...region.querySelectorAll('details')].map((it) => [summaryKeyOf(it), it.open]));
  for (const it of fresh.querySelectorAll('details')) it.open = wasOpen.get(summaryKeyOf(it)) ?? it.open;
  if (region.isEqualNode(fresh)) return;
  const active = document.activeElement;
  const focusedKey = active && region.contains(active) && keyOf(active);
  region.replaceWith(fresh);
  if (!focusedKey) return;
  const counterpart = [...fresh.querySelectorAll('a, button, summary')].find((it) => keyOf(it) === focusedKey);
  if (counterpart instanceof HTMLElement || counterpart instanceof SVGElement) {
    counterpart.focus({ preventScroll: true });
  }
}

/** @param {boolean} isStale */
const showStaleNotice = (isStale) => document.getElementById('stale')?.toggleAttribute('hidden', !isStale);

let timer = 0;
let latestRefresh = 0;
let isPointerDown = false;

async function refresh() {
  const thisRefresh = ++latestRefresh;
  if (document.hidden || isPointerDown) return scheduleRefresh();
  try {
    const response = await fetch(window.location.href, {
      headers: { 'x-refresh': '1' },
      signal: AbortSignal.timeout(15000),
    });
    const page = new DOMParser().parseFromString(await response.text(), 'text/html');
    if (thisRefresh !== latestRefresh) return;
    // The viewer was logged out, or what the page shows was deleted.
    if (response.redirected || response.status === 404) return window.location.reload();
    if (!response.ok) throw new Error(response.statusText);
    for (const fresh of page.querySelectorAll('[data-live]')) {
      const region = document.getElementById(fresh.id);
      if (!region) return window.location.reload();
      if (!isPointerDown) replaceRegion(region, fresh);
    }
    document.title = page.title;
    document.body.dataset.refresh = page.body.dataset.refresh ?? '';
    showStaleNotice(false);
  } catch {
    showStaleNotice(true);
  }
  scheduleRefresh();
}

function scheduleRefresh(seconds = Number(document.body.dataset.refresh)) {
  clearTimeout(timer);
  if (seconds) timer = setTimeout(refresh, seconds * 1000);
}

// Browsers do not follow a link that is replaced between press and release, so refreshing waits for the release.
for (const type of ['pointerdown', 'pointerup', 'pointercancel', 'contextmenu']) {
  addEventListener(type, () => {
    isPointerDown = type === 'pointerdown';
  });
}

document.addEventListener('visibilitychange', () => document.body.dataset.refresh && scheduleRefresh(0.01));

addEventListener('input', ({ target }) => {
  const { form } = /** @type {HTMLInputElement} */ (target);
  if (!form?.matches('[data-filter]') || !document.body.dataset.refresh) return;
  const query = [...new FormData(form)].filter(([, value]) => value).map(([name, value]) => [name, String(value)]);
  history.replaceState(null, '', query.length ? `?${new URLSearchParams(query)}` : window.location.pathname);
  scheduleRefresh(0.15);
});

addEventListener('submit', (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.method !== 'post') return;
  if (form.querySelector('[aria-busy]')) return event.preventDefault();
  const { submitter } = event;
  submitter?.setAttribute('aria-busy', 'true');
  // The viewer may cancel the request, and no event reports that.
  setTimeout(() => submitter?.removeAttribute('aria-busy'), 20000);
});

addEventListener('pageshow', () => {
  for (const button of document.querySelectorAll('[aria-busy]')) button.removeAttribute('aria-busy');
});

addEventListener('click', async ({ target }) => {
  if (!(target instanceof Element) || !target.matches('[data-copy]')) return;
  const source = target.previousElementSibling;
  if (!source) return;
  // A page served over plain HTTP has no clipboard API, so the text is selected for the viewer to copy.
  if (!navigator.clipboard) return getSelection()?.selectAllChildren(source);
  await navigator.clipboard.writeText(source.textContent);
  target.textContent = 'Copied';
  setTimeout(() => target.replaceChildren('Copy'), 1500);
});

localizeTimes(document);
document.getElementById('zone')?.replaceChildren(formats.full.resolvedOptions().timeZone.replaceAll('_', ' '));
/** @type {HTMLElement | null} */ (document.querySelector('[aria-invalid]'))?.focus();
scheduleRefresh();
