import path from 'node:path';
import { groupBy } from '../base/lists.ts';
import { maskSecrets } from '../base/masking.ts';
import { plainLine } from '../base/text.ts';
import { MINUTE, SECOND, utcText } from '../base/time.ts';
import type { Commit } from '../contract.ts';
import { readPart } from '../sources/files/json-lines.ts';
import type { RunLedger } from '../storage/ledgers.ts';
import { gitFolderOf } from '../storage/worktrees.ts';
import { statOrNull } from '../system/files.ts';
import type { Period } from './tally.ts';

// Commits are read from each checkout's own reflog. No git is run, so nothing that a repository sets can run either,
// and what was only pulled is not taken for the night's work.

const REFLOG_TAIL = 1024 * 1024;
const ENTRY = /^(\w+) (\w+) [^\t]*> (\d+) [-+]\d+\t([^:]+): (.*)$/gm;
const MAKES = /^(commit|cherry-pick|revert|am)\b/;
const REWRITES = /\((pick|reword|continue|fixup|squash)\)$/;
/** The script around an agent may test and commit after the agent has left. */
const AFTER_WORK = 30 * MINUTE;
/** A command's hooks may take this long before it commits. */
const AFTER_CALL = 10 * MINUTE;
const MOST_KEPT = 500;

type Entry = Omit<Commit, 'utc'> & { at: number; parent: string; isUndone: boolean };

/** Gives each run the commits that it made. A run whose checkouts are gone keeps those that it had. */
export function noteCommits(runs: RunLedger[], period: Period, isReachable: (folder: string) => boolean): void {
  const places = runs.flatMap((run) =>
    [...new Set(run.folders.filter(isReachable).flatMap((folder) => gitFolderOf(folder) ?? []))].map((git) => ({
      run,
      git,
    })),
  );
  const found = new Map(places.map(({ run }): [RunLedger, Entry[]] => [run, []]));
  for (const [git, sharing] of groupBy(places, (place) => place.git)) {
    const candidates = sharing.map(({ run }) => run);
    for (const entry of commitsIn(git, period)) {
      const author = authorOf(entry.at, candidates);
      if (author) found.get(author)?.push(entry);
    }
  }
  for (const [run, entries] of found) {
    run.commits = entries
      .sort((a, b) => a.at - b.at)
      .slice(-MOST_KEPT)
      .map(({ hash, subject, at }) => ({ hash, subject: plainLine(maskSecrets(subject)), utc: utcText(at) }));
  }
}

function commitsIn(gitFolder: string, { from, turnsEndBy }: Period): Entry[] {
  const file = path.join(gitFolder, 'logs', 'HEAD');
  const stats = statOrNull(file);
  const text = stats?.isFile() ? readPart(file, Math.max(0, stats.size - REFLOG_TAIL), stats.size) : '';
  const entries: Entry[] = [];
  for (const [, before = '', hash = '', seconds, action = '', subject = ''] of text.matchAll(ENTRY)) {
    const at = Number(seconds) * SECOND;
    if (at + SECOND <= from || at > turnsEndBy) continue;
    const amended = action === 'commit (amend)' ? entries.findLast((entry) => entry.hash === before) : undefined;
    if (amended) amended.isUndone = true;
    if (MAKES.test(action)) entries.push({ hash, subject, at, parent: amended?.parent ?? before, isUndone: false });
    if (action === 'reset') {
      for (const entry of between(hash, before, entries)) entry.isUndone = true;
      for (const entry of between(before, hash, entries)) entry.isUndone = false;
    }
    const rebased = REWRITES.test(action) && entries.findLast((entry) => entry.subject === subject);
    if (rebased) rebased.hash = hash;
  }
  return entries.filter(({ isUndone }) => !isUndone);
}

/** The commits that lead from `base` to `tip`. None, unless all of them are among the entries. */
function between(base: string, tip: string, entries: Entry[]): Entry[] {
  const line: Entry[] = [];
  let wanted = tip;
  for (const entry of entries.toReversed()) {
    if (wanted === base || entry.hash !== wanted) continue;
    line.push(entry);
    wanted = entry.parent;
  }
  return wanted === base ? line : [];
}

/** The run that had just called git, or else the one that was at work then. Git's times are whole seconds. */
function authorOf(at: number, runs: RunLedger[]): RunLedger | undefined {
  const distance = ({ gitCallsAt, firstAt, lastAt }: RunLedger): number => {
    const sinceCall = gitCallsAt.map((callAt) => at + SECOND - callAt).filter((time) => time >= 0);
    if (Math.min(...sinceCall) < AFTER_CALL) return Math.min(...sinceCall) - AFTER_CALL;
    return firstAt === null || lastAt === null || at + MINUTE < firstAt ? Infinity : Math.max(0, at - lastAt);
  };
  return runs.filter((run) => distance(run) <= AFTER_WORK).sort((a, b) => distance(a) - distance(b))[0];
}
