// A sample authorization server. It approves every request at once, and its one token opens nothing real.

export const OAUTH_TOKEN = 'sample-access-token';
export const RESOURCE_DOCUMENT = '/.well-known/oauth-protected-resource/mcp';

const SCOPE = 'read';

function approve({ searchParams }: URL): Response {
  const back = URL.parse(searchParams.get('redirect_uri') ?? '');
  if (!back) return new Response('The request has no redirect_uri.', { status: 400 });
  back.searchParams.set('code', 'sample-code');
  back.searchParams.set('state', searchParams.get('state') ?? '');
  return new Response(null, { status: 302, headers: { location: back.href } });
}

/** Null for a path that is not the authorization server's. */
export function oauthResponse(url: URL): Response | null {
  const { origin } = url;
  switch (url.pathname) {
    case RESOURCE_DOCUMENT:
      return Response.json({ resource: `${origin}/mcp`, authorization_servers: [origin], scopes_supported: [SCOPE] });
    case '/.well-known/oauth-authorization-server':
      return Response.json({
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ['code'],
        grant_types_supported: ['authorization_code', 'refresh_token'],
        token_endpoint_auth_methods_supported: ['none'],
        code_challenge_methods_supported: ['S256'],
        client_id_metadata_document_supported: true,
      });
    case '/register':
      return Response.json({ client_id: 'sample-client' }, { status: 201 });
    case '/authorize':
      return approve(url);
    case '/token':
      return Response.json({
        access_token: OAUTH_TOKEN,
        token_type: 'Bearer',
        expires_in: 3600,
        refresh_token: 'sample-refresh-token',
        scope: SCOPE,
      });
    default:
      return null;
  }
}
