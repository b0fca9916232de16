import { createContext, useContext } from 'hono/jsx';
import type { Session } from '../service/sessions.ts';

/** What any component may need to know about the request that is being rendered. */
interface RenderState {
  session: Session | null;
  now: number;
  url: URL;
}

export const RenderContext = createContext<RenderState | null>(null);

export function useRenderContext(): RenderState {
  return useContext(RenderContext) as RenderState;
}
