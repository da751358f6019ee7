import { requestOf } from '../core/answers/requests.ts';
import type { Watched } from '../core/model/phases.ts';
import { isGone } from '../core/session/facts.ts';
import { answerAndWait } from '../engine/answering.ts';
import { isUnderAgent } from '../engine/finishing.ts';
import { command, look } from '../engine/once.ts';
import type { Places } from '../storage/places.ts';
import { findCaller } from './mission.ts';
import { say } from './output.ts';

export async function answer(
  places: Places,
  named: string,
  text: string | undefined,
  { allow, deny }: { allow?: boolean; deny?: boolean },
): Promise<void> {
  const [{ decision }, caller] = await Promise.all([look(places), findCaller(places)]);
  const run = findRun(decision.runs, named);
  const request = requestOf(run, decision.policy);
  const outcome = await answerAndWait(
    {
      sessionId: run.facts.id,
      requestId: request?.id ?? null,
      choice: allow ? 'allow' : deny ? 'deny' : text === undefined ? 'continue' : 'reply',
      text: text ?? '',
      by: 'the command line',
      sender: isUnderAgent(caller) ? 'agent' : 'owner',
    },
    { give: (order) => command(places, order), look: () => look(places) },
  );
  say(outcome, ...(allow && request ? request.text.split('\n').map((line) => `  ${line}`) : []));
}

/** By its session's id or its name, or else by the start of the id. */
function findRun(runs: Watched[], named: string): Watched {
  const exact = runs.filter(({ facts, name }) => facts.id === named || name === named);
  const found = exact.length > 0 ? exact : runs.filter(({ facts }) => named !== '' && facts.id.startsWith(named));
  const living = found.filter(({ facts }) => !isGone(facts));
  const [run, another] = living.length > 0 ? living : found;
  if (another) throw new Error(`"${named}" fits more than one session. Give more of its id.`);
  if (!run) throw new Error(`No session is called "${named}". "session-watchdog status" lists them.`);
  return run;
}
