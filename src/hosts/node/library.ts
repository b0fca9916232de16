export { InputError } from '../../base/errors.ts';
export type { ClientVerdict, ConnectResult, Reason } from '../../compat/result.ts';
export type { ClientId, Verdict } from '../../compat/vocabulary.ts';
export type { Change, Drift, ToolDrift } from '../../drift/model/drift.ts';
export type { Severity } from '../../drift/model/severity.ts';
export type { Prompt, Resource, ResourceTemplate, Snapshot } from '../../drift/snapshot.ts';
export type { Tool } from '../../drift/tool-list.ts';
export type { TlsOptions } from '../../net/network.ts';
export type { Call, Expectation } from '../../probe/calls/schema.ts';
export type { Auth, CallResult, CheckResult, Finding } from '../../probe/result.ts';
export type { ErrorCode, Revision, Status } from '../../probe/vocabulary.ts';
export {
  type Checker,
  type CheckOptions,
  type CheckTarget,
  check,
  createChecker,
  type StdioTarget,
} from './checks/check.ts';
export { type ConnectOptions, connect } from './checks/connect.ts';
export { diff } from './diff.ts';
