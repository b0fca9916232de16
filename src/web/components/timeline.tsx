import { driftLabel } from '../../drift/describe.ts';
import type { ChangeRecord } from '../../service/history/read.ts';
import { StateBadge } from './badge.tsx';
import type { Html } from './blocks.tsx';
import { DriftView, describeDrift } from './drift.tsx';
import { Time } from './time.tsx';

/** Changes of a server, of which the first `expanded` show their drift. */
export function Timeline({ changes, expanded = 0 }: { changes: ChangeRecord[]; expanded?: number }): Html {
  if (changes.length === 0) return <p class="muted">No change has been recorded.</p>;
  return (
    <div class="entries timeline">
      {changes.map(({ observedAt, drift }, index) => (
        <details class="entry" open={index < expanded}>
          <summary>
            <Time at={observedAt} />
            <span class="gist">{describeDrift(drift)}</span>
            {drift.severity && <StateBadge state={driftLabel(drift) ?? drift.severity} />}
          </summary>
          <DriftView drift={drift} />
        </details>
      ))}
    </div>
  );
}
