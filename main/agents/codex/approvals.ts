import type { AsksBefore } from '../../core/session/facts.ts';
import { asObject, type Json } from '../json.ts';

// Both functions read the payload of a `turn_context` record.

/** Which commands a person is asked about. */
export type Approvals = 'none' | 'outside-sandbox' | 'all';

export function approvalsIn({ approval_policy: policy, approvals_reviewer: reviewer }: Json): Approvals {
  if (policy === 'never' || (reviewer ?? 'user') !== 'user') return 'none';
  return policy === 'untrusted' ? 'all' : 'outside-sandbox';
}

/** In a sandbox that allows no writing, nearly any work must leave it. Without a sandbox, none has to. */
export function asksBeforeIn(settings: Json): AsksBefore {
  const [approvals, sandbox] = [approvalsIn(settings), asObject(settings.sandbox_policy).type];
  if (approvals === 'none') return 'nothing';
  if (approvals === 'all' || sandbox === 'read-only') return 'commands';
  return sandbox === 'danger-full-access' ? 'nothing' : 'leaving-sandbox';
}
