import path from 'node:path';
import { type DriftCheck, runDriftCheck } from '../actions/drift.ts';
import { DriftNotes } from '../actions/drift-notes.ts';
import type { DriftFinding } from '../core/session/findings.ts';
import { idStartsWith } from '../core/session/host.ts';
import { dryRun } from '../engine/once.ts';
import type { Observation } from '../engine/pass-result.ts';
import { askJudge } from '../judges/kinds.ts';
import type { SessionSource } from '../sources/source.ts';
import { foldersAt } from '../sources/source-set.ts';
import type { Places } from '../storage/places.ts';
import { stopSignal } from '../system/signals.ts';
import { givenPath } from './mission.ts';
import { printJson, say, warn } from './output.ts';

export async function drift(places: Places, named: string, options: { spec?: string; json?: boolean }): Promise<void> {
  const { observation, decision } = await dryRun(places);
  const { judge, drift: settings } = observation.config.settings;
  const { sessionId, source } = await findSession(named, observation);
  const specPath = options.spec ? givenPath(options.spec, places) : decision.mission?.spec;
  const spec = specPath ? await foldersAt(observation.sources, specPath).spec(specPath) : null;
  const signal = stopSignal();
  const askAgent = source.askAgent.bind(source, sessionId);
  const errors = new Set<string>();
  const ask: DriftCheck['ask'] = async (question) => {
    const { answer = null, error } = judge ? await askJudge(judge, places, question, signal, askAgent) : {};
    if (error) errors.add(error);
    return answer;
  };

  const findings: (DriftFinding & { isNew: boolean })[] = [];
  for (const scope of spec && judge ? (['execution', 'direction'] as const) : (['execution'] as const)) {
    const check = { sessionId, scope, spec, turns: settings.turns, ask };
    const { found, noted } = await runDriftCheck(places, source, check);
    findings.push(...found.map((finding) => ({ ...finding, isNew: noted.includes(finding) })));
  }
  const notesFile = new DriftNotes(places, sessionId).file;
  const judged = judge !== undefined && errors.size === 0;
  warn(...errors);
  if (options.json) return printJson({ sessionId, judged, notesFile, findings });

  for (const { kind, severity, turn, summary, correction, isNew } of findings) {
    say(
      `${severity} ${kind}${isNew ? '' : ' (noted before)'}: ${summary}`,
      `  At ${turn.timeUtc}: "${turn.quote}"`,
      `  ${correction}`,
    );
  }
  say(
    findings.length > 0 ? `The notes are in ${notesFile}.` : 'No drift found.',
    ...(judged ? [] : ['Only the rules looked: they do not read the spec.']),
  );
}

/** The session that a transcript's path, an id or the start of an id names. */
async function findSession(
  named: string,
  { sessions, sources }: Observation,
): Promise<{ sessionId: string; source: SessionSource }> {
  const file = path.resolve(named);
  const reader = sources.at(file);
  const opened = await reader?.openTranscript?.(file);
  if (reader && opened) return { sessionId: opened, source: reader };
  const exact = sessions.filter(({ id }) => id === named);
  const [session, another] = exact.length > 0 ? exact : sessions.filter(({ id }) => idStartsWith(id, named));
  if (another) throw new Error(`More than one session's id starts with "${named}".`);
  const source = session?.hasTranscript && sources.get(session.source);
  if (!source)
    throw new Error(`No session "${named}" has a transcript from the last 24 hours. Give its id, or its file.`);
  return { sessionId: session.id, source };
}
