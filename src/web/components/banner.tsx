import type { Banner as BannerData } from '../../service/context.ts';
import { type Html, Live } from './blocks.tsx';

/** A bare page is public, so it leaves out the banner's latest event. */
export function Banner({ banner, bare }: { banner: BannerData | undefined; bare?: boolean }): Html | null {
  if (!banner) return null;
  const news = bare ? undefined : banner.event;
  return (
    <Live id="banner">
      <div class="banner">
        <strong class="banner-label">{banner.label}</strong>
        <div>
          {news && (
            <p>
              <a href={news.href}>{news.subject}</a> {news.text}
            </p>
          )}
          <p class="muted small">{banner.text}</p>
        </div>
      </div>
    </Live>
  );
}
