import { createContext, useContext } from 'hono/jsx';
import type { Session } from '../service/sessions.ts';

/** What any component may need to know of the request that it is rendered for. */
interface Visit {
  session: Session | null;
  now: number;
  url: URL;
}

export const VisitContext = createContext<Visit | null>(null);

export function useVisit(): Visit {
  return useContext(VisitContext) as Visit;
}
