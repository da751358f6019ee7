// What an inspection of a session can find, whether a judge or the rules took it.

export const VERDICTS = ['FINE', 'NEEDS_NUDGE', 'STUCK', 'ESCALATE', 'DONE'] as const;

export interface Triage {
  verdict: (typeof VERDICTS)[number];
  reason: string;
}

/** A tool call or a background command that has not ended. */
export interface RunningItem {
  id: string;
  tool: string;
  command: string | null;
  inBackground: boolean;
  bySubagent: boolean;
  startedAt: number;
}

export const COMMAND_STATES = ['progressing', 'waiting', 'stuck', 'looping'] as const;

export interface Assessment {
  state: (typeof COMMAND_STATES)[number];
  confidence: number;
  /** How likely it is a long-lived service that runs as it should. */
  service: number;
  reason: string;
  byJudge: boolean;
}

export const DRIFT_KINDS = {
  execution: ['ignored-error', 'unsupported-claim', 'skipped-verification', 'departs-from-spec'],
  direction: ['wrong-thing', 'scope-creep'],
} as const;

export type DriftScope = keyof typeof DRIFT_KINDS;
export const SEVERITIES = ['minor', 'moderate', 'severe'] as const;

export interface DriftFinding {
  scope: DriftScope;
  kind: (typeof DRIFT_KINDS)[DriftScope][number];
  severity: (typeof SEVERITIES)[number];
  /** The reply that it rests on. */
  turn: { id: string; timeUtc: string; quote: string };
  summary: string;
  correction: string;
}

/** One reply of the model, with the prompts before it and the results of its calls. */
export interface Turn {
  id: string;
  at: number;
  prompts: string[];
  text: string;
  calls: {
    id: string;
    tool: string;
    effect: CallEffect;
    input: string;
    command: string | null;
    result: string | null;
    failed: boolean;
  }[];
}

/** What a kind of tool does. `delegate` hands work to a subagent, whose calls are elsewhere. */
export type CallEffect = 'read' | 'edit' | 'delegate' | 'other';

/** Whether a command or its output sounds like a server's, which is not meant to end. */
export function isService(text: string | null): boolean {
  return /\b(?:serve|server|dev|watch|start|daemon|listening|ready)\b|localhost:\d|tail -f/i.test(text ?? '');
}
