import { BASE } from './styles/base.ts';
import { BLOCKS } from './styles/blocks.ts';
import { CLIENT_MATRIX } from './styles/clients.ts';
import { DASHBOARD } from './styles/dashboard.ts';
import { DIRECTORY } from './styles/directory.ts';
import { FORMS } from './styles/forms.ts';
import { REPORTS } from './styles/reports.ts';
import { STATUS } from './styles/status.ts';

export const STYLES = [BASE, BLOCKS, FORMS, REPORTS, STATUS, DASHBOARD, CLIENT_MATRIX, DIRECTORY].join('');
