import type { Agent, OwnerFinder, Ownership, Root, SessionFile } from '../../agents/agent.ts';
import { fingerprint } from '../../base/fingerprint.ts';
import { holds } from '../../base/paths.ts';
import { isAfter, latest } from '../../base/time.ts';
import type { Activity } from '../../core/session/activity.ts';
import type { Client } from '../../core/session/facts.ts';
import type { Request } from '../../core/session/requests.ts';
import { LONGEST_TEXT } from '../../storage/request-files.ts';
import { platform } from '../../system/platform/current.ts';
import {
  type InspectedProcess,
  inspectProcesses,
  type ProcessInfo,
  START_TOLERANCE_MS,
  withoutFolders,
} from '../../system/processes.ts';
import { mayBeSharedWithOthers } from '../../system/shares.ts';
import { type FoundClient, livenessOf, mayBeClient } from './clients.ts';
import type { Digest } from './digest.ts';
import { readLaunch } from './launch.ts';
import { type Lineage, readLineage } from './lineage.ts';
import { byRelevance, type Transcript } from './transcript.ts';

/** A session's own transcript, followed by its subagents'. */
type Files = [Transcript, ...Transcript[]];

interface OwnerMatch {
  /** The last process that was found to run it. */
  owner: InspectedProcess | null;
  liveness: Client['liveness'];
  /** Of the session's last event before the processes were listed. An absence says nothing of later ones. */
  stamp: number;
  /** The request for permission that was open then, and when its command began to run. */
  request: { at: number; grantedAt: number | null; isSettled: boolean } | null;
  title: string | null;
  launch?: Client['launch'];
  lineage?: Lineage | undefined;
}

/** The clients of an agent that keeps no registry, found by matching processes to transcripts. */
export class Owners {
  private matches = new Map<string, OwnerMatch>();
  /** A folder that only a setting names, or that lies on a share, may hold other machines' sessions. */
  private readonly isOwnRoot: boolean;

  constructor(
    private readonly root: Root,
    private readonly findOwners: OwnerFinder,
  ) {
    this.isOwnRoot = root.agent.roots(root.places).includes(root.path) && !mayBeSharedWithOthers(root.path);
  }

  /** Whether listing the processes could tell something new. `isRoutine` also checks the matches that are settled. */
  needsProcesses(transcripts: Iterable<Transcript>, isRoutine: boolean): boolean {
    return [...bySessionId(transcripts)].some(([id, files]) => {
      const match = this.matches.get(id);
      if (!match || (isRoutine && match.liveness !== 'dead')) return true;
      if (match.liveness !== 'alive') return match.stamp !== files[0].activity.eventStamp;
      const request = requestIn(runBy(match.owner, files));
      return request !== null && isInDoubt(request) && (request.at !== match.request?.at || !match.request.grantedAt);
    });
  }

  /** `table` must be newer than what was read of the transcripts. `registered` clients have spoken for themselves. */
  async match(
    transcripts: Iterable<Transcript>,
    table: ProcessInfo[],
    registered: FoundClient[],
    now: number,
  ): Promise<void> {
    const { agent } = this.root;
    const living = registered.filter(({ liveness }) => liveness === 'alive');
    const sessions = [...bySessionId(transcripts)];
    const candidates = table.filter((one) => mayBeClient(one, agent) && !living.some(({ pid }) => pid === one.pid));
    const unclaimed = sessions.filter(([id]) => !living.some(({ sessionId }) => sessionId === id));
    const found = this.findOwners(
      await inspectProcesses(candidates),
      unclaimed.map(([id, [main]]) => fileOf(id, main)),
      this.root.places,
    );
    this.matches = new Map(
      sessions.map(([id, files]) => {
        const ownership = table.length > 0 ? found.get(id) : undefined;
        return [id, this.matchOf(id, files, ownership ?? 'unknown', table, now)];
      }),
    );
  }

  clients(transcripts: Iterable<Transcript>, table: ProcessInfo[]): FoundClient[] {
    return [...bySessionId(transcripts)].flatMap(([id, files]) => {
      const match = this.matches.get(id);
      const { eventStamp: stamp } = files[0].activity;
      if (match?.owner && match.liveness === 'alive' && livenessOf(match.owner, table) === 'dead')
        Object.assign(match, { liveness: 'dead', stamp });
      const isKnown = match?.liveness === 'alive' || (match?.liveness === 'dead' && match.stamp === stamp);
      return isKnown ? this.clientOf(id, files, match) : [];
    });
  }

  private matchOf(id: string, files: Files, ownership: Ownership, table: ProcessInfo[], now: number): OwnerMatch {
    const { agent, path } = this.root;
    const before = this.matches.get(id);
    const { eventStamp: stamp } = files[0].activity;
    const title = before?.title ?? agent.layout.titleOf?.(path, id) ?? null;
    const owner = before?.owner ?? null;
    const hasDied =
      before?.liveness === 'dead' ? before.stamp === stamp : owner !== null && livenessOf(owner, table) === 'dead';
    // An older process is no heir to one that has died, unless it holds the file.
    const isHeir = (found: InspectedProcess): boolean =>
      found.startedAt >= (owner?.startedAt ?? 0) || (found.openFiles ?? []).some((file) => file.includes(id));
    if (typeof ownership !== 'string' && (!hasDied || isHeir(ownership))) {
      const { at = 0, after } = requestIn(runBy(ownership, files)) ?? {};
      const ids = files.map(({ id }) => id);
      // A command that needs no approval after all takes a moment to start, so a watcher looks twice.
      const isSettled = after ? now - at >= after : !before || before.request?.at === at;
      const request = at ? { at, grantedAt: commandSince(at, ownership, ids, agent, table), isSettled } : null;
      // How a process was started does not change.
      const known = owner?.pid === ownership.pid && owner.startToken === ownership.startToken ? before : undefined;
      return {
        owner: ownership,
        liveness: 'alive',
        stamp,
        request,
        title,
        launch: known?.launch ?? readLaunch(ownership, agent, table),
        lineage: known?.lineage ?? readLineage(ownership.pid, table),
      };
    }
    const isDead = hasDied || (ownership === 'none' && (owner !== null || this.wouldBeInSight(files[0])));
    const last = isDead ? { owner, lineage: before?.lineage } : { owner: null };
    return { ...last, liveness: isDead ? 'dead' : 'unknown', stamp, request: null, title };
  }

  /** Only Linux sees into containers, whose projects lie outside the home. */
  private wouldBeInSight({ cwd, main }: Transcript): boolean {
    const isOwn = platform.name === 'linux' || holds(this.root.places.userHome, cwd ?? '');
    return this.isOwnRoot && isOwn && cwd !== null && main.problem === null;
  }

  private clientOf(id: string, files: Files, match: OwnerMatch): FoundClient {
    const [{ path, cwd, activity, main }] = files;
    const { owner, liveness, title } = match;
    const { agent } = this.root;
    const { sharing, headless } = agent.clients;
    const isShared = owner !== null && (sharing?.commandLine.test(owner.commandLine) ?? false);
    const status = statusIn(runBy(owner, files), match);
    return {
      root: this.root,
      sessionId: id,
      transcriptPath: path,
      cwd: cwd ?? '',
      title,
      pid: owner?.pid ?? 0,
      startToken: owner?.startToken ?? null,
      parentPid: owner && !isShared && owner.parent > 1 ? owner.parent : null,
      processStartedAt: owner?.startedAt ?? 0,
      pidDomain: null,
      pane: null,
      isHeadless:
        (activity.isHeadless && !agent.recordsHideHeadless) || (headless?.test(owner?.commandLine ?? '') ?? false),
      isShared,
      launch: liveness === 'alive' ? match.launch : undefined,
      // Whoever started a daemon did not start each of its sessions.
      lineage: isShared ? undefined : match.lineage,
      liveness,
      startedAt: main.startedAt ?? 0,
      ...status,
      request: isShared && status.status === 'waiting' ? answerableIn(files[0]) : undefined,
    };
  }
}

/** What a registry would say, as far as the transcripts and the processes tell. */
function statusIn(
  files: Files,
  { owner, liveness, request: seen }: OwnerMatch,
): Pick<Client, 'status' | 'statusAt' | 'waitingFor'> {
  const [{ activity }, ...subagents] = files;
  const statusAt = activity.lastEventAt ?? 0;
  // A process that resumed the session has not been told to go on with the turn that it found.
  if (liveness !== 'alive' || (activity.turn === 'open' && isAfter(owner?.startedAt, statusAt)))
    return { status: null, statusAt, waitingFor: null };

  const request = requestIn(files);
  const checked = request && seen?.at === request.at ? seen : null;
  if (request && (!isInDoubt(request) || (checked?.isSettled && checked.grantedAt === null)))
    return { status: 'waiting', statusAt: request.at, waitingFor: request.cause };
  if (activity.turn === 'open') return { status: 'busy', statusAt: checked?.grantedAt ?? statusAt, waitingFor: null };
  const isIdle = activity.turn === 'ended' && subagents.every(({ activity }) => activity.turn !== 'open');
  const isAwaited = ({ endsUntold, startedAt }: Activity['tasks'][number]): boolean =>
    !endsUntold && !isAfter(owner?.startedAt, startedAt);
  const atRest = activity.tasks.some(isAwaited) ? 'background' : 'idle';
  return { status: isIdle ? atRest : null, statusAt, waitingFor: null };
}

/** The dialogs that can be answered from here. A subagent's dialog and a plan are the terminal's to answer. */
function answerableIn({ id, main, activity }: Transcript): Request | undefined {
  const { dialog } = main.digest;
  if (!dialog || dialog.cause === 'plan') return undefined;
  const { at, cause: kind, text, reason, options } = dialog;
  const shown = { text: text.slice(0, LONGEST_TEXT), isWhole: text.length <= LONGEST_TEXT, reason, options };
  return {
    id: fingerprint(`${id} ${activity.eventStamp}`),
    kind,
    at,
    tool: activity.calls.at(-1)?.tool ?? null,
    ...shown,
  };
}

/** The subagents that this process runs. One that died with an earlier process stays in mid-turn for ever. */
function runBy(owner: ProcessInfo | null, [main, ...subagents]: Files): Files {
  return [main, ...subagents.filter(({ activity }) => !isAfter(owner?.startedAt, activity.lastEventAt))];
}

/** Whether only the processes can tell that it is still unanswered. */
function isInDoubt({ cause, isCertain }: NonNullable<Digest['dialog']>): boolean {
  return cause === 'permission' && !isCertain;
}

function requestIn(files: Files): Digest['dialog'] {
  const [{ id, root }] = files;
  const turns = files.map(({ activity }) => activity);
  const at = root.agent.hooks?.dialogAt?.(root.places, id, turns);
  if (at) return { at, cause: 'permission', text: '' };
  return files.find(({ main }) => main.digest.dialog)?.main.digest.dialog ?? null;
}

/** When the owner last began a command for one of these sessions, if it has since `at` and the command still runs. */
function commandSince(
  at: number,
  owner: ProcessInfo,
  ids: string[],
  agent: Agent,
  table: ProcessInfo[],
): number | null {
  const variable = agent.clients.sharing?.sessionVariable;
  const commands = table.filter((found) => {
    if (found.parent !== owner.pid || found.startedAt < at - START_TOLERANCE_MS) return false;
    if (agent.clients.helper?.test(withoutFolders(found))) return false;
    const id = variable && platform.variableOf(found.pid, variable);
    return !id || ids.includes(id);
  });
  return latest(...commands.map(({ startedAt }) => Math.max(startedAt, at)));
}

function fileOf(id: string, { path, cwd, main, activity }: Transcript): SessionFile {
  const writtenAt = main.digest.lastAt ?? main.modifiedAt;
  return { id, path, cwd, startedAt: main.startedAt ?? 0, writtenAt, isAtRest: activity.turn !== 'open' };
}

function bySessionId(transcripts: Iterable<Transcript>): Map<string, Files> {
  const all = [...transcripts].filter(({ modifiedAt }) => modifiedAt > 0);
  const mains = all.filter(({ isSubagent }) => !isSubagent).sort((a, b) => byRelevance(b, a));
  const sessions = new Map<string, Files>(mains.map((main) => [main.id, [main]]));
  for (const file of all) if (file.isSubagent) sessions.get(file.sessionId ?? '')?.push(file);
  return sessions;
}
