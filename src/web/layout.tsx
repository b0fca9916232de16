import { PRODUCT_NAME, PRODUCT_VERSION } from '../net/identity.ts';
import type { Service } from '../service/context.ts';
import { ASSETS } from './assets/assets.ts';
import { Banner } from './components/banner.tsx';
import { type Html, Notice } from './components/blocks.tsx';
import { Form } from './components/form.tsx';
import type { Flash } from './cookies.ts';
import type { Section, View } from './page-route.ts';
import { useRenderContext } from './render-context.ts';

const NAVIGATION: { section: Section; href: string; label: string; needsSession?: true }[] = [
  { section: 'monitors', href: '/monitors', label: 'Monitors', needsSession: true },
  { section: 'incidents', href: '/incidents', label: 'Incidents', needsSession: true },
  { section: 'channels', href: '/channels', label: 'Channels', needsSession: true },
  { section: 'status-pages', href: '/status-pages', label: 'Status pages', needsSession: true },
  { section: 'check', href: '/', label: 'Check' },
  { section: 'directory', href: '/directory', label: 'Directory' },
  { section: 'keys', href: '/keys', label: 'Keys', needsSession: true },
  { section: 'api', href: '/api', label: 'API' },
];

function SiteHeader({ current }: { current: Section | undefined }): Html {
  const { session } = useRenderContext();
  return (
    <header class="masthead">
      <div class="masthead-inner">
        <a class="brand" href={session ? '/monitors' : '/'}>
          <img src={ASSETS.icon.href} alt="" width="28" height="28" />
          {PRODUCT_NAME}
        </a>
        <nav aria-label="Main">
          {NAVIGATION.filter(({ needsSession }) => session || !needsSession).map(({ section, href, label }) => (
            <a href={href} aria-current={section === current ? 'page' : undefined}>
              {label}
            </a>
          ))}
        </nav>
        {session ? (
          <Form action="/sign-out" class="account">
            <span>{session.tenant.name}</span>
            <button type="submit">Log out</button>
          </Form>
        ) : (
          <div class="account">
            <a href="/sign-in">Log in</a>
          </div>
        )}
      </div>
    </header>
  );
}

interface LayoutProps {
  view: View;
  notice: Flash | undefined;
  banner: Service['banner'];
}

export function Layout({ view, notice, banner }: LayoutProps): Html {
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{view.bare ? view.title : `${view.title} · ${PRODUCT_NAME}`}</title>
        <link rel="icon" href={ASSETS.icon.href} />
        <link rel="stylesheet" href={ASSETS.styles.href} />
        <script type="module" src={ASSETS.script.href} />
        {view.head}
      </head>
      <body data-refresh={view.refreshSeconds}>
        <a class="skip" href="#main">
          Skip to content
        </a>
        {!view.bare && <SiteHeader current={view.section} />}
        <main id="main">
          <Banner banner={banner} bare={view.bare} />
          {view.refreshSeconds && (
            <div id="stale" hidden>
              <Notice tone="warn">The service is not answering, so this page may be out of date. Still trying.</Notice>
            </div>
          )}
          {notice && (
            <div id={notice.isProblem ? 'problem' : 'notice'}>
              <Notice tone={notice.isProblem ? 'bad' : 'info'}>{notice.text}</Notice>
            </div>
          )}
          {view.body}
        </main>
        <footer class="colophon">
          <span>{view.bare ? `Monitored by ${PRODUCT_NAME}` : `${PRODUCT_NAME} ${PRODUCT_VERSION}`}</span>
          <span>
            Times are in <span id="zone">UTC</span>
          </span>
        </footer>
      </body>
    </html>
  );
}
