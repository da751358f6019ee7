import * as z from 'zod';
import {
  type Assessment,
  COMMAND_STATES,
  DRIFT_KINDS,
  type DriftFinding,
  type DriftScope,
  type RunningItem,
  SEVERITIES,
  type Triage,
  type Turn,
  VERDICTS,
} from '../core/findings.ts';
import { maskSecrets } from '../core/masking.ts';
import { durationText } from '../core/time.ts';
import type { JevQuestion, Question } from './judge.ts';
import { clip, renderTurns } from './material.ts';

/** In characters. With the largest spec they stay within Jev's 32,000 tokens. */
const EXCERPT = { stop: 10_000, drift: 30_000, task: 2000, output: 4000 };

/** Jev always chooses, however little it knows. */
const SURE_ENOUGH = 0.5;

const listed = (meanings: Record<string, string>): string =>
  Object.entries(meanings)
    .map(([label, meaning]) => `- ${label}: ${meaning}`)
    .join('\n');

/** Models are careless with letter case. */
function oneOf<const Labels extends readonly [string, ...string[]]>(labels: Labels) {
  const spelled = (value: unknown): unknown =>
    labels.find((label) => label.toLowerCase() === String(value).trim().toLowerCase());
  return z.preprocess(spelled, z.enum(labels));
}

const VERDICT_MEANINGS: Record<Triage['verdict'], string> = {
  DONE: 'All the work that was asked for is finished.',
  NEEDS_NUDGE: 'It stopped early, or only asks whether to go on. Being told to continue would be enough.',
  ESCALATE: 'It needs a decision, a credential or something else that only its owner can give.',
  STUCK: 'It has given up, or keeps failing, and being told to continue would not help.',
  FINE: 'It is waiting on purpose, and will go on by itself.',
};

export function stopQuestion(task: string | null, turns: Turn[], hasBackgroundWork = false): Question<Triage> {
  const instructions = 'A coding agent working unattended has ended its turn. Its owner is asleep. Why did it stop?';
  return {
    instructions: `${instructions}\n${listed(VERDICT_MEANINGS)}\nAnswer with one JSON object: "verdict", one of those labels, and "reason", one short sentence.`,
    material: `The first request: ${clip(task ?? '(not known)', EXCERPT.task)}\n\n${renderTurns(turns.slice(-6), EXCERPT.stop)}${hasBackgroundWork ? '\n\nSomething that it started is still running in the background.' : ''}`,
    schema: z.object({ verdict: oneOf(VERDICTS), reason: z.string().default('') }),
    choices: { verdict: { type: 'choice', instructions, criteria: VERDICT_MEANINGS } },
    fromChoices: ({ verdict }) =>
      verdict && (verdict.confidence ?? 0) < SURE_ENOUGH
        ? { verdict: 'FINE', reason: 'The judge is unsure, so the rules decide.' }
        : { verdict: verdict?.choice, reason: VERDICT_MEANINGS[verdict?.choice as Triage['verdict']] },
  };
}

const STATE_MEANINGS: Record<Assessment['state'], string> = {
  progressing: 'It is getting on with its work.',
  waiting: 'It is waiting for something that will come.',
  stuck: 'It will never finish: it hangs, is deadlocked, or waits for input that nobody will give.',
  looping: 'It repeats the same failing step without end.',
};
const IS_SERVICE = 'Is it a long-lived service, such as a dev server or a watcher, that is running normally?';

export function itemQuestion(
  item: RunningItem,
  output: { text: string; at: number | null },
  now: number,
): Question<Omit<Assessment, 'byJudge'>> {
  const instructions = 'A coding agent working unattended started this, and it has not ended. How is it doing?';
  const share = z.number().min(0).max(1);
  return {
    instructions: `${instructions}\n${listed(STATE_MEANINGS)}\nAnswer with one JSON object: "state", one of those labels; "confidence", from 0 to 1; "service", from 0 to 1 (${IS_SERVICE}); and "reason", one short sentence.`,
    material: [
      `Tool: ${clip(item.tool, 60)}${item.inBackground ? ', in the background' : ''}`,
      `Command: ${clip(item.command ?? '(none)', EXCERPT.task)}`,
      `Running for: ${durationText(now - item.startedAt)}`,
      output.at === null
        ? 'No output could be read.'
        : `Last output: ${durationText(now - output.at)} ago\n${maskSecrets(output.text).slice(-EXCERPT.output)}`,
    ].join('\n'),
    schema: z.object({
      state: oneOf(COMMAND_STATES),
      confidence: share,
      service: share,
      reason: z.string().default(''),
    }),
    choices: {
      state: { type: 'choice', instructions, criteria: STATE_MEANINGS },
      service: { type: 'noul', instructions: IS_SERVICE },
    },
    fromChoices: ({ state, service }) => ({
      state: state?.choice,
      confidence: state?.confidence,
      service: service?.noul,
      reason: STATE_MEANINGS[state?.choice as Assessment['state']],
    }),
  };
}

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
      return {
        findings: [
          {
            kind: kind.choice,
            severity: severity?.choice,
            turn: Number(turn?.choice) || turns.length,
            summary,
            correction,
          },
        ],
      };
    },
  };
}
