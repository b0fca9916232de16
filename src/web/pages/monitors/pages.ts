import { monitorFormPages } from '../monitor-form/pages.tsx';
import { acceptPages } from './accept.tsx';
import { actionPages } from './actions.tsx';
import { monitorPage } from './detail.tsx';
import { historyPages } from './history.tsx';
import { incidentPage } from './incident.tsx';
import { incidentsPage } from './incidents.tsx';
import { overviewPage } from './overview.tsx';
import { silencePages } from './silence.tsx';

// `/monitors/new` comes before `/monitors/:id`, which would match it.
export const monitorPages = [
  overviewPage,
  ...monitorFormPages,
  monitorPage,
  ...actionPages,
  ...acceptPages,
  ...silencePages,
  ...historyPages,
  incidentsPage,
  incidentPage,
];
