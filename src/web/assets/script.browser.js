// Runs in the browser. Every page works without it, but then shows times in UTC and does not refresh itself.

/** @type {Record<string, Intl.DateTimeFormatOptions>} */
const TIME_STYLES = {
  full: { dateStyle: 'medium', timeStyle: 'short' },
  date: { dateStyle: 'medium' },
  clock: { timeStyle: 'short' },
  seconds: { timeStyle: 'medium' },
  moment: { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', second: '2-digit' },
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
 * Matches a node with its counterpart in a refreshed page.
 * @param {Node} node
 */
function keyOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const heading = node.querySelector(':scope > summary, :scope > .card-heading > h2');
  const identity = node.id || ['href', 'action', 'name'].map((name) => node.getAttribute(name)).find(Boolean);
  return `${node.nodeName} ${identity ?? heading?.textContent ?? ''}`;
}

/** Attributes that the viewer's own actions set. */
const VIEWER_ATTRIBUTES = ['open', 'aria-busy'];

/**
 * Makes a node equal to its counterpart by changing only what differs. What the viewer has selected, focused, expanded
 * or chosen then survives, and never holds an update back.
 * @param {Node} node
 * @param {Node} fresh
 */
function update(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (!(node instanceof Element && fresh instanceof Element)) {
    node.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (VIEWER_ATTRIBUTES.includes(name) || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  const children = [...node.childNodes];
  const keys = children.map(keyOf);
  let next = 0;
  for (const freshChild of [...fresh.childNodes]) {
    const index = keys.indexOf(keyOf(freshChild), next);
    if (index < 0) {
      node.insertBefore(freshChild, children[next] ?? null);
      continue;
    }
    for (const skipped of children.slice(next, index)) skipped.remove();
    update(children[index], freshChild);
    next = index + 1;
  }
  for (const rest of children.slice(next)) rest.remove();
}

/**
 * @param {Element} region
 * @param {Element} fresh
 */
function updateRegion(region, fresh) {
  const focused = document.activeElement;
  localizeTimes(fresh);
  update(region, fresh);
  if (!focused || focused.isConnected) return;
  // Its row has moved.
  const counterpart = [...region.querySelectorAll('a, summary')].find((it) => it.isEqualNode(focused));
  if (counterpart instanceof HTMLElement) counterpart.focus({ preventScroll: true });
}

/** @param {boolean} isStale */
const showStaleNotice = (isStale) => document.getElementById('stale')?.toggleAttribute('hidden', !isStale);

let timer = 0;
let latestRefresh = 0;
let pressedAt = -Infinity;

/** A press delays an update, so that the link under the pointer stays the same. A longer one is selecting text. */
const MAX_PRESS_MS = 1000;
const isPressing = () => performance.now() - pressedAt < MAX_PRESS_MS;

/** A notice such as "Checked: up" was true when the page loaded, and may not be later. */
const NOTICE_MS = 10000;

async function refresh() {
  const thisRefresh = ++latestRefresh;
  if (document.hidden) return scheduleRefresh();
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
    if (isPressing()) return scheduleRefresh(MAX_PRESS_MS / 1000);
    for (const fresh of page.querySelectorAll('[data-live]')) {
      const region = document.getElementById(fresh.id);
      if (!region) return window.location.reload();
      updateRegion(region, fresh);
    }
    if (page.title !== document.title || performance.now() > NOTICE_MS) document.getElementById('notice')?.remove();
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

for (const type of ['pointerdown', 'pointerup', 'pointercancel', 'contextmenu']) {
  addEventListener(type, () => {
    pressedAt = type === 'pointerdown' ? performance.now() : -Infinity;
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
const { timeZone } = formats.full.resolvedOptions();
const zoneName = timeZone.replaceAll('_', ' ');
document.getElementById('zone')?.replaceChildren(zoneName);
for (const select of document.querySelectorAll('[data-wants-zone] select')) {
  if (timeZone !== 'UTC') select.prepend(new Option(zoneName, timeZone, true, true));
}
const mistake = document.querySelector('[aria-invalid]') ?? document.querySelector('.form-problem');
if (mistake instanceof HTMLElement) {
  // The browser would otherwise scroll to where the form's button pointed, such as the result of a test.
  history.scrollRestoration = 'manual';
  document.getElementById(window.location.hash.slice(1))?.removeAttribute('id');
  mistake.closest('details')?.setAttribute('open', '');
  mistake.focus();
  mistake.scrollIntoView({ block: 'center' });
}
scheduleRefresh();
