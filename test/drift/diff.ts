// The comparison of snapshots alone, without its effect on clients.
import { runSync } from '../../src/base/steps.ts';
import { diffSnapshotsSteps } from '../../src/drift/diff.ts';

export const diffSnapshots = (before, after) => runSync(diffSnapshotsSteps(before, after));

export const diffToolsSteps = (before, after) => diffSnapshotsSteps({ tools: before }, { tools: after });

export const diffTools = (before, after) => runSync(diffToolsSteps(before, after));
