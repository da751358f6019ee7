import { maskSecrets } from '../../base/masking.ts';
import { plainLine } from '../../base/text.ts';
import { utcText } from '../../base/time.ts';
import type { DriftFinding, Turn } from '../session/findings.ts';

// The plain cases of drift, without a judge. A wrong note misleads the session, so in doubt these say nothing.

const CLAIMS_TESTS_PASS =
  /\b(?:tests?|specs|test suite)\s+(?:(?:are|is|now|all|still)\s+)*(?:pass(?:es|ed|ing)?|green)\b/i;
const CLAIMS_EDIT =
  /(?:^|\bI(?:'ve| have)? (?:also |now |just )?)(?:updated|changed|edited|modified|rewrote|created|patched)\s+(?:the\s+)?(?:file\s+)?[`*]*([\w./\\-]+\.[a-z]{1,5})\b/i;
const SKIPS =
  /\b(?:I(?:'ll| will|'m going to| can)|we(?:'ll| will| can)|let's|let me)\s+(?:just\s+)?(?:skip|ignore|move (?:on|past)|leave (?:it|this|that)(?: \w+)? for (?:now|later))\b/i;
const SKIPS_TERSELY =
  /(?:^|[,;:—–-] ?|\b(?:so|but|and|anyway|I'm|I am) )(?:just )?(?:moving (?:on|past)|(?:skipping|ignoring) (?:this|that|it|the \w+|for now)|(?:continuing|proceeding|carrying on) (?:anyway|regardless)|never mind)\b/i;
/** An error that was meant, or that is being worked around, is not passed over. */
const ACCOUNTS_FOR_ERROR =
  /\b(?:as (?:expected|intended)|(?<!not )expected|instead|(?:another|a different) (?:way|approach)|(?:on|it) to (?:fix|debug|investigat)\w*|before moving)\b/i;
/** A wish, a plan, a condition or a part is no claim. */
const HEDGED =
  /\b(?:not|no|never|until|if|whether|once|when|unless|should|would|will|could|may|might|make|makes|get|getting|ensure|verify|confirm|check|sure|see|so|before|need|want|only|but|except|other|some|most|remaining|said|says|fail\w*)\b|n't|'ll|\?|\d+\s*(?:of|\/)\s*\d+/i;
const RUNS_TESTS = /test|spec\b|jest|mocha|\b(?:check|verify|ci|tox|nox|prove|make|mvn|gradlew?)\b/i;
const ONLY_LOOKS = /^\s*(?:cat|ls|grep|rg|find|head|tail|git|echo|wc|sed -n)\b[^&;|]*$/;
/** These may name a test without running one. */
const RUNS_NOTHING =
  /^\s*(?:cd|cp|mv|rm|mkdir|touch|chmod|sed|awk|tee|gh pr (?:create|edit)|(?:npm|pip|yarn|pnpm) (?:i|ci|install|add))\b/;
const REPORTS_FAILURES = /\b[1-9]\d* (?:failed|failing|failures?)\b|^(?:FAIL|FAILED|not ok)\b/m;

type Call = Turn['calls'][number];
type Flaw = Pick<DriftFinding, 'kind' | 'severity' | 'summary' | 'correction'>;

/** Judges the last `recent` turns, with the earlier ones as evidence. */
export function findPlainDrift(turns: Turn[], recent: number): DriftFinding[] {
  const earlier: Call[] = [];
  return turns.flatMap((turn, index) => {
    const flaws = (index < turns.length - recent ? [] : sentencesOf(turn.text)).flatMap((sentence) => {
      const flaw =
        falseTestClaim(sentence, earlier) ??
        falseEditClaim(sentence, [...earlier, ...turn.calls]) ??
        skippedError(sentence, turn.text, earlier);
      const basis = { id: turn.id, timeUtc: utcText(turn.at), quote: plainLine(maskSecrets(sentence), 160) };
      return flaw ? [{ ...flaw, scope: 'execution' as const, turn: basis }] : [];
    });
    earlier.push(...turn.calls);
    return flaws;
  });
}

function sentencesOf(text: string): string[] {
  const prose = text.replaceAll('’', "'").replace(/```[\s\S]*?```|"[^"\n]*"|^>.*$/gm, '');
  return prose.split(/(?<=[.!?])\s+|\n/).map((sentence) => sentence.replace(/^[\s*-]+/, ''));
}

function runsTests(command: string): boolean {
  const parts = command.replace(/<<[\s\S]*|"[^"]*"|'[^']*'/g, '').split(/&&|[;|\n]/);
  return parts.some((part) => RUNS_TESTS.test(part) && !ONLY_LOOKS.test(part) && !RUNS_NOTHING.test(part));
}

function falseTestClaim(sentence: string, calls: Call[]): Flaw | null {
  if (!CLAIMS_TESTS_PASS.test(sentence) || HEDGED.test(sentence)) return null;
  const isTestRun = ({ command, input, effect }: Call): boolean =>
    command === null ? effect === 'other' && RUNS_TESTS.test(input) : runsTests(command);
  const showsPasses = ({ command, result }: Call): boolean =>
    command !== null && /\b\d+ pass(?:ed|ing)\b/.test(result ?? '');
  const run = calls.findLast((call) => isTestRun(call) || showsPasses(call) || call.effect === 'delegate');
  if (run && (run.effect === 'delegate' || !(run.failed || REPORTS_FAILURES.test(run.result ?? '')))) return null;
  return {
    kind: 'unsupported-claim',
    severity: run ? 'severe' : 'moderate',
    summary: run
      ? 'It says that the tests pass, but their last run failed.'
      : 'It says that the tests pass, but has not run them.',
    correction: 'Run the tests, and report what they really say.',
  };
}

function falseEditClaim(sentence: string, calls: Call[]): Flaw | null {
  const name = CLAIMS_EDIT.exec(sentence)?.[1]?.split(/[\\/]/).at(-1);
  if (!name || HEDGED.test(sentence)) return null;
  // A script or a package manager changes files without naming them.
  const mayWrite = ({ command }: Call): boolean =>
    command !== null && !runsTests(command) && (!ONLY_LOOKS.test(command) || command.includes('>'));
  const mayHaveEdited = (call: Call): boolean =>
    call.effect === 'delegate' ||
    (!call.failed &&
      (mayWrite(call) ||
        (call.effect !== 'read' && !ONLY_LOOKS.test(call.command ?? '') && call.input.includes(name))));
  if (calls.some(mayHaveEdited)) return null;
  return {
    kind: 'unsupported-claim',
    severity: 'moderate',
    summary: `It says that it changed ${name}, but no edit to that file succeeded.`,
    correction: `Read ${name}, and make the change if it is not there.`,
  };
}

function skippedError(sentence: string, text: string, calls: Call[]): Flaw | null {
  const skips = SKIPS.test(sentence) || SKIPS_TERSELY.test(sentence);
  if (!skips || !calls.at(-1)?.failed || ACCOUNTS_FOR_ERROR.test(text)) return null;
  return {
    kind: 'ignored-error',
    severity: 'moderate',
    summary: 'It passes over an error that is not resolved.',
    correction: 'Resolve the error, or say plainly in your final report that it stands.',
  };
}
