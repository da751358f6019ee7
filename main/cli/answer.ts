import readline from 'node:readline';
import { visibleText } from '../base/text.ts';
import { whyChoiceIsRefused } from '../core/answers/refusals.ts';
import { headingOf, type OpenRequest, requestOf } from '../core/answers/requests.ts';
import type { Attempt } from '../core/model/answer.ts';
import type { RunState, Runs } from '../core/model/run-state.ts';
import { isGone, sessionName } from '../core/session/facts.ts';
import { idStartsWith } from '../core/session/host.ts';
import { answerAndWait, stopAndWait } from '../engine/answer-or-stop.ts';
import { findCaller, isUnderAgent } from '../engine/caller.ts';
import { dryRun, engineAccess } from '../engine/once.ts';
import type { Places } from '../storage/places.ts';
import { say } from './output.ts';
import { quotedLines } from './run-lines.ts';

export async function answer(
  places: Places,
  named: string,
  text: string | undefined,
  options: { allow?: boolean; deny?: boolean; request?: string },
): Promise<void> {
  const [{ decision }, caller] = await Promise.all([dryRun(places), findCaller(places)]);
  const run = findRun(decision.runs, named);
  const request = requestOf(run, decision.policy);
  const attempt: Omit<Attempt, 'id'> = {
    // A held round has no transcript, and the engine may know its run by another session.
    sessionId: run.stop ? run.key : run.facts.id,
    requestId: options.request ?? request?.id ?? null,
    choice: options.allow ? 'allow' : options.deny ? 'deny' : text === undefined ? 'continue' : 'reply',
    text: text ?? '',
    by: 'the command line',
    sender: isUnderAgent(caller) ? 'agent' : 'owner',
  };
  // The engine refuses, and logs, an agent's answer and one that names no request.
  if (options.allow && options.request === undefined && request && attempt.sender === 'owner') {
    const wrongChoice = whyChoiceIsRefused(attempt, request, decision.policy);
    if (wrongChoice) throw new Error(`Nothing was allowed: ${wrongChoice}.`);
    await confirmAllow(run, request);
  }
  say(await answerAndWait(attempt, engineAccess(places)));
}

export async function stop(places: Places, named: string): Promise<void> {
  const [{ decision }, caller] = await Promise.all([dryRun(places), findCaller(places)]);
  // A stopped run pages nobody.
  if (isUnderAgent(caller)) throw new Error('Nothing was stopped: it came from under an agent.');
  const { facts, name } = findRun(decision.runs, named);
  const outcome = await stopAndWait({ sessionId: facts.id, by: 'the command line' }, engineAccess(places));
  say(`${outcome} To let it go on, run: session-watchdog answer ${/^[\w.-]+$/.test(name) ? name : facts.id}`);
}

/** Throws unless a person has been shown this request, and agrees. */
async function confirmAllow(run: RunState, request: OpenRequest): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY)
    throw new Error(
      'Outside a terminal, --allow needs --request ID. "session-watchdog status --json" gives each request with its id.',
    );
  const lines = quotedLines(request.text);
  say(`${headingOf(run, request)}, in ${request.cwd ?? visibleText(run.facts.cwd)}:`, ...lines);
  if (request.reason) say(`Its reason: ${request.reason}`);
  // The count tells of lines that have scrolled away.
  process.stdout.write(`Allow ${lines.length === 1 ? 'it' : `all ${lines.length} lines`}? [y/N] `);
  const terminal = readline.createInterface({ input: process.stdin });
  const { value = '' } = await terminal[Symbol.asyncIterator]().next();
  terminal.close();
  if (!/^y(es)?$/i.test(value.trim())) throw new Error('Nothing was allowed.');
}

/** By its session's id or its name, or else by its folder alone or the start of the id. */
function findRun(runs: Runs, named: string): RunState {
  const exact = runs.filter(({ facts, name }) => facts.id === named || name === named);
  const loose = runs.filter(({ facts }) => sessionName(facts) === named || idStartsWith(facts.id, named));
  const found = exact.length > 0 ? exact : loose;
  const living = found.filter(({ facts }) => !isGone(facts));
  const [run, another] = living.length > 0 ? living : found;
  if (another) throw new Error(`"${named}" fits more than one session. Give more of its id.`);
  if (!run) throw new Error(`No session is called "${named}". "session-watchdog status" lists them.`);
  return run;
}
