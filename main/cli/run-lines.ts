import { durationText } from '../base/time.ts';
import type { Snapshot } from '../contract.ts';

export function runLines(runs: Snapshot['runs']): string[] {
  const width = Math.max(0, ...runs.map(({ name }) => name.length));
  const namesAgent = runs.some(({ agent }) => agent !== runs[0]?.agent);
  return runs.flatMap(({ sessionId, name, agentName, sessionCount, description, lastProgressUtc, role, request }) => {
    const notes = [
      namesAgent && agentName,
      sessionCount > 1 && `${sessionCount} sessions`,
      lastProgressUtc
        ? `last progress ${durationText(Date.now() - Date.parse(lastProgressUtc))} ago`
        : 'no progress yet',
      role !== 'outside' && role.replace('-', ' '),
    ];
    const label = `${sessionId.slice(0, 8).padEnd(8)}  ${`${name}:`.padEnd(width + 1)}`;
    const asked = request?.text.split('\n').map((line) => `    | ${line}`) ?? [];
    return [`  ${label} ${description} (${notes.filter(Boolean).join(', ')})`, ...asked];
  });
}
