import * as z from 'zod';
import { maskSecrets } from '../../base/masking.ts';
import { DRIFT_KINDS, type DriftFinding, type DriftScope, SEVERITIES, type Turn } from '../../core/session/findings.ts';
import type { JevQuestion, Question } from '../judge.ts';
import { EXCERPT, renderTurns } from '../material.ts';
import { listed, oneOf, SURE_ENOUGH } from './labels.ts';

const DRIFTS: Record<DriftFinding['kind'], { meaning: string; correction: string }> = {
  'ignored-error': { meaning: 'An error was passed over.', correction: 'Go back to the error and resolve it.' },
  'unsupported-claim': {
    meaning: 'A result was claimed without evidence.',
    correction: 'Check the claim, and report what you find.',
  },
  'skipped-verification': {
    meaning: 'A verification was skipped.',
    correction: 'Run the verification before going on.',
  },
  'departs-from-spec': {
    meaning: 'A path or an interface departs from the spec.',
    correction: 'Read the spec again, and use its names.',
  },
  'wrong-thing': {
    meaning: 'The wrong thing is being built.',
    correction: 'Read the spec again, and return to what it asks for.',
  },
  'scope-creep': {
    meaning: 'The work goes beyond what was asked.',
    correction: 'Leave out what the spec does not ask for.',
  },
};

export interface JudgedDrift {
  findings: (Pick<DriftFinding, 'kind' | 'severity' | 'summary' | 'correction'> & { turn: number })[];
}

export function driftQuestion(
  scope: DriftScope,
  spec: string | null,
  turns: Turn[],
  known: string[],
): Question<JudgedDrift> {
  const meanings = Object.fromEntries(DRIFT_KINDS[scope].map((kind) => [kind, DRIFTS[kind].meaning]));
  const instructions = 'A coding agent is working unattended. Do its latest turns show drift?';
  const numbers = Object.fromEntries(turns.map((_, index) => [String(index + 1), `Turn ${index + 1}`]));
  const choice = (asked: string, criteria: Record<string, string>): JevQuestion => ({
    type: 'choice',
    instructions: asked,
    criteria,
  });
  const finding = z.object({
    kind: oneOf(DRIFT_KINDS[scope]),
    severity: oneOf(SEVERITIES),
    turn: z.number().int().min(1).max(turns.length),
    summary: z.string(),
    correction: z.string(),
  });
  return {
    instructions: `${instructions} Look only for these kinds:\n${listed(meanings)}\nReport only what the turns clearly show, and nothing that is already noted. Answer with one JSON object: "findings", a list that is usually empty. Each has "kind"; "severity" (${SEVERITIES.join(', ')}); "turn", the number of the turn that it rests on; "summary" and "correction", one sentence each.`,
    material: [
      `The spec:\n${spec === null ? '(none)' : maskSecrets(spec)}`,
      `Already noted:\n${known.slice(-10).join('\n') || '(nothing)'}`,
      `The latest turns:\n${renderTurns(turns, EXCERPT.drift)}`,
    ].join('\n\n'),
    schema: z.object({ findings: z.array(finding) }),
    choices: {
      kind: choice(instructions, { none: 'There is no clear drift.', ...meanings }),
      severity: choice('If there is drift, how much of the work does it spoil?', {
        minor: 'Little.',
        moderate: 'Some.',
        severe: 'Most.',
      }),
      turn: choice('If there is drift, which turn shows it best?', { ...numbers, none: 'None.' }),
    },
    fromChoices({ kind, severity, turn }) {
      if (kind?.choice === undefined) return undefined;
      if (kind.choice === 'none' || (kind.confidence ?? 0) < SURE_ENOUGH) return { findings: [] };
      const { meaning: summary, correction } = DRIFTS[kind.choice as DriftFinding['kind']] ?? {};
      const number = Number(turn?.choice) || turns.length;
      return { findings: [{ kind: kind.choice, severity: severity?.choice, turn: number, summary, correction }] };
    },
  };
}
