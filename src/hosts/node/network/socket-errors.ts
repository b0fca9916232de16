import { InputError } from '../../../base/errors.ts';
import { limitExceeded, NetError, type NetErrorCause, OverloadedError } from '../../../net/errors.ts';
import { droppedError } from '../../../net/http-client.ts';

export type Phase = 'dns' | 'connect' | 'tls' | 'http';

const UNTRUSTED: [string, NetErrorCause] = ['The certificate is not signed by a trusted authority.', 'tls-untrusted'];

const CERTIFICATE_ERRORS: Record<string, [string, NetErrorCause]> = {
  CERT_HAS_EXPIRED: ['The certificate has expired.', 'tls-expired'],
  ERR_TLS_CERT_ALTNAME_INVALID: ['The certificate is for another host name.', 'tls-wrong-host'],
  DEPTH_ZERO_SELF_SIGNED_CERT: UNTRUSTED,
  SELF_SIGNED_CERT_IN_CHAIN: UNTRUSTED,
  UNABLE_TO_GET_ISSUER_CERT: UNTRUSTED,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: UNTRUSTED,
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: UNTRUSTED,
};

const CLIENT_CERTIFICATE_REFUSED =
  /ALERT_(UNKNOWN_CA|(BAD|UNSUPPORTED)_CERTIFICATE|CERTIFICATE_(EXPIRED|REVOKED|UNKNOWN))$/;

const OUT_OF_RESOURCES = new Set(['EMFILE', 'ENFILE', 'ENOBUFS', 'ENOMEM']);

/** Puts a failure in our own words: Node's messages hold addresses and certificate text. */
export function describeSocketError(error: unknown, phase: Phase): Error {
  if (error instanceof NetError || error instanceof OverloadedError) return error;
  // A proxy variable that is no URL.
  if (error instanceof InputError) return error;
  const code = (error as NodeJS.ErrnoException).code ?? '';
  if (OUT_OF_RESOURCES.has(code)) return new OverloadedError('This process has run out of sockets or memory.');
  // In TLS 1.3 a server judges the client's certificate after the handshake, so these come in any phase.
  if (code.endsWith('ALERT_CERTIFICATE_REQUIRED')) {
    return new NetError('tls_error', 'The server requires a client certificate (mutual TLS).');
  }
  if (CLIENT_CERTIFICATE_REFUSED.test(code))
    return new NetError('tls_error', 'The server refused the client certificate.');
  if (phase === 'dns') {
    return new NetError(
      'dns_error',
      code === 'ENOTFOUND' ? 'The host name does not resolve.' : 'The DNS look-up failed.',
    );
  }
  if (phase === 'connect') {
    const message = code === 'ECONNREFUSED' ? 'The connection was refused.' : 'The host cannot be reached.';
    return new NetError('connection_error', message);
  }
  if (phase === 'tls') {
    const certificateError = CERTIFICATE_ERRORS[code];
    if (certificateError) return new NetError('tls_error', ...certificateError);
    if (code === 'ECONNRESET')
      return new NetError('connection_error', 'The connection closed during the TLS handshake.');
    const isPlain = /WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/.test(code);
    return new NetError(
      'tls_error',
      isPlain ? 'This port does not speak TLS; try http://.' : 'The TLS handshake failed.',
    );
  }
  if (code === 'HPE_HEADER_OVERFLOW') return limitExceeded('64 KiB of headers');
  if (code.startsWith('HPE_'))
    return new NetError('connection_error', 'The reply is not valid HTTP.', 'connection-dropped');
  return droppedError();
}
