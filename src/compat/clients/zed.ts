import { type Client, cite, code, secondHand } from '../client.ts';
import * as auth from '../conditions/authorization.ts';
import * as protocol from '../conditions/protocol.ts';
import * as schemas from '../conditions/schemas.ts';
import { MINIMAL_OPENING } from '../openings.ts';
import { jsonSetup } from '../setup.ts';

const TRANSPORT = code('2027-01-02', 'zed-industries/zed crates/context_server/src/transport/http.rs');
const NOTES = secondHand('2026-11-20', "A third party's notes on the source of Zed 1.31");
const FILE_HINT = "Add it to Zed's settings.json.";

export const zed: Client = {
  id: 'zed',
  name: 'Zed',
  version: '1.31',
  stateless: 'no',
  firstPageOnly: true,
  oauth: { cimd: true },
  basis: TRANSPORT,
  openings: { source: NOTES, handshake: { ...MINIMAL_OPENING, keepsFirstSessionId: false } },
  dialects: 'It does not validate results.',
  rules: [
    ...cite(
      TRANSPORT,
      ['zed-sse', protocol.legacySse, 'server', 'has only stdio and Streamable HTTP'],
      ['zed-token', auth.tokenOnly, 'setup'],
      ['zed-content-type', protocol.wrongContentType, 'server'],
      ['zed-content-types', protocol.repeatedContentType, 'fine', 'goes by the first'],
    ),
    ...cite(
      NOTES,
      ['zed-revision', protocol.noHandshake, 'server', 'cannot connect'],
      [
        'zed-page',
        [protocol.laterPages, protocol.laterPageFails, protocol.cursorLoop],
        'tool',
        'reads only the first page',
      ],
      ['zed-output', [schemas.outputNotObject, schemas.outputNotCompiling], 'fine', 'never reads an outputSchema'],
      ['zed-client', auth.noRegistration, 'setup'],
      ['zed-s256', auth.pkceWithoutS256, 'sign-in'],
    ),
  ],
  setup: ({ name, url, route }) =>
    jsonSetup(
      {
        context_servers: {
          [name]: { url, ...(route === 'token' && { headers: { Authorization: 'Bearer YOUR_TOKEN' } }) },
        },
      },
      FILE_HINT,
    ),
  stdioSetup: ({ name, ...entry }) => jsonSetup({ context_servers: { [name]: entry } }, FILE_HINT),
};
