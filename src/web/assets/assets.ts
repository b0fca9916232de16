import script from './script.browser.js';
import base from './styles/base.css';
import blocks from './styles/blocks.css';
import clients from './styles/clients.css';
import dashboard from './styles/dashboard.css';
import directory from './styles/directory.css';
import forms from './styles/forms.css';
import reports from './styles/reports.css';
import status from './styles/status.css';

/** Assets are imported as text (see text-imports.d.ts), because a Worker has no file system. */
interface Asset {
  path: string;
  type: string;
  text: string;
  version: string;
  /** Changes whenever the text does, so that browsers can cache it forever. */
  href: string;
}

/** In cascade order. */
const STYLES = [base, blocks, forms, reports, status, dashboard, clients, directory].join('');

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
<rect width="32" height="32" rx="7" fill="#0d2436"/>
<path d="M14 10.5 32 4v13zM14 10.5 0 6.5v8z" fill="#ffcf5c"/>
<path d="M9.5 28l2-14h5l2 14zM10.5 7.5 14 4l3.5 3.5z" fill="#fff"/>
<circle cx="14" cy="10.5" r="2.2" fill="#fff"/>
<path d="M10 19.5h8V22h-8z" fill="#0d2436"/>
</svg>`;

function asset(path: string, type: string, text: string): Asset {
  let checksum = 0;
  for (let index = 0; index < text.length; index++) checksum = (Math.imul(checksum, 31) + text.charCodeAt(index)) >>> 0;
  const version = checksum.toString(36);
  return { path, type, text, version, href: `${path}?v=${version}` };
}

export const ASSETS = {
  styles: asset('/assets/lookout.css', 'text/css', STYLES),
  script: asset('/assets/lookout.js', 'text/javascript', script),
  icon: asset('/assets/lookout.svg', 'image/svg+xml', ICON),
};

export function assetResponse({ type, text, version }: Asset, wantedVersion: string | undefined): Response {
  return new Response(text, {
    headers: {
      'content-type': `${type}; charset=utf-8`,
      // During an upgrade, an older node may be asked for the newer version. Its reply must not be cached.
      'cache-control': wantedVersion === version ? 'public, max-age=31536000, immutable' : 'no-store',
      'x-content-type-options': 'nosniff',
    },
  });
}
