import { groupBy } from '../base/lists.ts';
import { capitalized } from '../base/text.ts';
import { durationText, utcText } from '../base/time.ts';
import type { NightProblem, NightRun } from '../contract/night.ts';
import { failureKindOf, isQuestion } from '../core/model/fault-cause.ts';
import { explainFault, isInDoubt, timesText } from './explanation.ts';
import { isStanding, type PastFault, type WordedFault } from './faults.ts';

/** The faults of one line, the earliest first. */
type Alike = [WordedFault, ...WordedFault[]];

const ORDER: NightProblem['standing'][] = ['asks', 'fault', 'over'];

/** A line for each fault, or for each outage. Questions come first, and what is over last. */
export function problemsOf(faults: WordedFault[], runs: NightRun[], isNightOver: boolean): NightProblem[] {
  const shortNames = new Map(runs.map(({ id, shortName }) => [id, shortName]));
  const whoOf = ({ run, logged }: PastFault): string => shortNames.get(run?.id ?? '') ?? logged.about[0]?.who ?? '';
  const problems = byOutage(faults).map((alike): NightProblem => {
    const [first] = alike;
    const why = first.logged.about[0]?.why;
    const accounts = [...groupBy(alike, (fault) => explainFault(fault, isNightOver).join(' '))];
    const namesOf = (some: PastFault[]): string[] => [...new Set(some.map(whoOf))].filter(Boolean);
    return {
      what: whatOf(first),
      who: namesOf(alike),
      runIds: [...new Set(alike.flatMap(({ run }) => run?.id ?? []))],
      fromUtc: utcText(first.from),
      standing: !alike.some(isStanding) ? 'over' : why && isQuestion(why) ? 'asks' : 'fault',
      result: `${pagingOf(alike)}, ${outcomeOf(alike, isNightOver)}`,
      account: accounts.map(([text, some]) => (accounts.length > 1 ? `${namesOf(some).join(', ')}: ${text}` : text)),
    };
  });
  return problems.sort((a, b) => ORDER.indexOf(a.standing) - ORDER.indexOf(b.standing));
}

/** Faults are one outage if they have one cause outside their runs, and overlap in time. */
function byOutage(faults: WordedFault[]): Alike[] {
  const groups: Alike[] = [];
  const latest = new Map<string | null, Alike>();
  for (const fault of faults) {
    const cause = sharedCauseOf(fault);
    const outage = cause === null ? undefined : latest.get(cause);
    if (outage?.some(({ to }) => to === null || to >= fault.from)) outage.push(fault);
    else {
      const begun: Alike = [fault];
      groups.push(begun);
      latest.set(cause, begun);
    }
  }
  return groups;
}

function sharedCauseOf({ logged: { about } }: PastFault): string | null {
  const [account] = about;
  if (account?.why.kind !== 'status') return null;
  const kind = failureKindOf(account.why) ?? 'outage';
  if (kind === 'outage') return kind;
  return ['limited', 'auth', 'billing'].includes(kind) ? `${account.agent} ${kind}` : null;
}

/** A fault's reason without its run's name. An agent's, a tool's or a command's name keeps its case. */
function whatOf({ reason, logged: { about } }: WordedFault): string {
  const [account] = about;
  if (!account) return reason;
  const { who, agent, why } = account;
  const what = reason.startsWith(`${who}: `) ? reason.slice(who.length + 2) : reason;
  const isName =
    why.kind === 'exit' || what.startsWith(agent) || ('tool' in why && why.tool && what.startsWith(why.tool));
  return isName ? what : capitalized(what);
}

function pagingOf(alike: Alike): string {
  const paged = alike.filter(({ pages }) => pages > 0);
  const times = timesText(Math.max(...alike.map(({ pages }) => pages)));
  if (paged.length > 0) return `${paged.every(isInDoubt) ? 'perhaps paged' : 'paged'} ${times}`;
  if (alike.some(({ wasNamed }) => wasNamed)) return 'named in a page';
  if (alike.some(({ obstacles }) => obstacles.size > 0)) return 'its page failed';
  if (alike.some(({ acknowledged }) => acknowledged)) return 'acknowledged';
  if (alike.some(({ waits }) => waits.has('snooze'))) return 'snoozed';
  return alike.some(({ waits }) => waits.has('paging-hours')) ? 'outside your hours' : 'no page';
}

function outcomeOf(alike: Alike, isNightOver: boolean): string {
  const standing = new Set(alike.filter(isStanding).map(({ run }) => run)).size;
  const hit = new Set(alike.map(({ run }) => run)).size;
  if (standing === 0) return `over after ${durationText(Math.max(...alike.map(({ to }) => to ?? 0)) - alike[0].from)}`;
  return `${isNightOver ? 'open at the end' : 'still open'}${standing < hit ? ` for ${standing} of ${hit}` : ''}`;
}
