import { MINUTE } from '../../base/time.ts';
import { verdictOn } from '../judging/triage.ts';
import type { RunSources } from '../model/log-events.ts';
import type { Roll, RunState } from '../model/phases.ts';
import type { Draft, Member } from '../model/state.ts';
import { endingOf } from '../session/ending.ts';
import type { Ending } from '../session/wording.ts';

/** A share's clock may be this far behind ours. */
const CLOCK_SKEW = 15 * MINUTE;

/** Logs what the morning report needs of each run: how it ended, and where its transcripts are. */
export function logRuns(draft: Draft<'mission'>, night: Roll): void {
  const { mission } = draft;
  const { events, now } = night;
  // The look that ends a mission is the last to see its runs.
  if (!mission || (!night.mission && !events.some(({ event }) => event === 'mission-ended'))) return;
  for (const run of night.runs) {
    const member = Object.hasOwn(mission.members, run.key) ? mission.members[run.key] : undefined;
    if (!member) continue;
    const { id, agent, cwd, files = [] } = run.facts;
    const ending = endingFor(run, member, night);
    const summary = `${id}/${ending}/${files.length}`;
    if (summary === member.recorded) continue;
    const sources = sourcesOf(run, member.recordedAt ?? mission.armedAt, member.recordedAt === null);
    events.push({ event: 'run', ...sources, id, name: run.name, agent, cwd, ending });
    Object.assign(member, { recorded: summary, recordedAt: now });
  }
}

/** A run's transcripts that were written to since then. `withLatest` adds all those of its latest session. */
export function sourcesOf({ key, run }: RunState, since: number, withLatest = false): RunSources {
  const files = [...run.earlier, run.session].flatMap((session) =>
    (session.files ?? [])
      .filter(({ modifiedAt }) => modifiedAt >= since - CLOCK_SKEW || (withLatest && session === run.session))
      .map(({ path }) => [path, session.agent.id]),
  );
  return { lane: key, files: Object.fromEntries(files) };
}

function endingFor(run: RunState, member: Member, { policy }: Roll): Ending | null {
  if (member.finishedAt !== null) return 'finished';
  return (
    (run.member ? run.ended : endingOf(run.facts, run.status, verdictOn({ ...run, member }), policy))?.ending ?? null
  );
}
