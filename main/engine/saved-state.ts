import type { Problem } from '../base/problem.ts';
import { MINUTE } from '../base/time.ts';
import { emptyState, type State } from '../core/model/state.ts';
import type { Saved } from '../storage/state-store.ts';
import type { World } from './world.ts';

/** The state without what changes at every look. */
function steadyPart({ revision, watchedAt, lookGapsMs, runs, ...rest }: State): unknown {
  return [rest, runs.map(({ seen, aliveAt, ...run }) => run)];
}

/** The engine's state: in memory, and on disk whenever the disk allows. */
export class SavedState {
  state: State = emptyState();
  private saved: Saved = { where: 'home', problem: null };
  private loadProblems: Problem[] = [];
  private onDisk: { revision: number; content: string; at: number } | null = null;

  constructor(private readonly store: World['store']) {}

  get problems(): Problem[] {
    return this.saved.problem ? [...this.loadProblems, this.saved.problem] : this.loadProblems;
  }

  /** Takes up what another engine saved. What we could not save ourselves is kept if none did. */
  reload({ repair }: { repair: boolean }): void {
    const { state, problems } = this.store.load({ repair });
    if (problems.length > 0 || !repair) this.loadProblems = problems;
    if (state && (state.revision !== this.onDisk?.revision || this.saved.where !== 'nowhere')) this.state = state;
    this.onDisk = state && { revision: state.revision, content: '', at: 0 };
  }

  /** Writes at each change, and once a minute for what changes at every look. Null if the lock was lost. */
  commit(state: State, now: number, isLockHeld: () => boolean): Saved['where'] | null {
    if (state.mission?.endedAt === now) this.loadProblems = [];
    const content = JSON.stringify(steadyPart(state));
    const isFresh = state.watchedAt === null || Math.abs(now - (this.onDisk?.at ?? 0)) < MINUTE;
    const isSaved = content === this.onDisk?.content && isFresh;
    if (!isSaved && !isLockHeld()) return null;
    this.state = state;
    if (isSaved) return this.saved.where;

    state.revision += 1;
    this.saved = this.store.save(state);
    const revision = this.saved.where === 'nowhere' ? (this.onDisk?.revision ?? -1) : state.revision;
    this.onDisk = { revision, content, at: now };
    return this.saved.where;
  }
}
