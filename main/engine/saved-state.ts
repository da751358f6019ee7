import type { Problem } from '../base/problem.ts';
import { MINUTE } from '../base/time.ts';
import { emptyState, type State } from '../core/model/state.ts';
import type { Saved } from '../storage/state-store.ts';
import type { World } from './world.ts';

const SAVE_EVERY = MINUTE;

/** The part of the state whose every change is saved at once. It leaves out what changes while all is well. */
function urgentPart({ revision, watchedAt, lookGapsMs, runs, mission, ...rest }: State, more: unknown): string {
  return JSON.stringify([rest, more, mission?.remedies, runs.map(({ sessionId }) => sessionId)]);
}

/** The engine's state: in memory, and on disk whenever the disk allows. */
export class SavedState {
  state: State = emptyState();
  private saved: Saved = { where: 'home', problem: null };
  private loadProblems: Problem[] = [];
  private onDisk: { revision: number; urgentPart: string; at: number } | null = null;
  private hasUnsaved = false;

  constructor(
    private readonly store: World['store'],
    private readonly isLockHeld: () => boolean,
  ) {}

  get problems(): Problem[] {
    return this.saved.problem ? [...this.loadProblems, this.saved.problem] : this.loadProblems;
  }

  /** Takes up what another engine saved. What we could not save ourselves is kept if none did. */
  reload({ repair }: { repair: boolean }): void {
    const { state, problems } = this.store.load({ repair });
    if (problems.length > 0 || !repair) this.loadProblems = problems;
    if (state && (state.revision !== this.onDisk?.revision || this.saved.where !== 'nowhere')) this.state = state;
    this.onDisk = state && { revision: state.revision, urgentPart: '', at: 0 };
    this.hasUnsaved = false;
  }

  /**
   * Adopts the next state. It is written at once if `mustSave`, or if its urgent part or `urgent` has
   * changed, and otherwise once a minute while armed. Null if the lock was lost.
   */
  commit(
    state: State,
    now: number,
    { mustSave, urgent: more }: { mustSave?: boolean; urgent?: unknown },
  ): Saved['where'] | null {
    const urgent = urgentPart(state, more);
    const isOld = state.watchedAt !== null && Math.abs(now - (this.onDisk?.at ?? 0)) >= SAVE_EVERY;
    const isDue = mustSave || isOld || urgent !== this.onDisk?.urgentPart;
    if (isDue && !this.isLockHeld()) return null;
    this.state = state;
    this.hasUnsaved = true;
    if (isDue) this.write(urgent, now);
    return this.saved.where;
  }

  /** Writes what is only in memory, before the engine stops. */
  flush(now: number): void {
    if (this.hasUnsaved && this.isLockHeld()) this.write('', now);
  }

  /** Forgets that the state could not be loaded. */
  clearLoadProblems(): void {
    this.loadProblems = [];
  }

  private write(urgentPart: string, at: number): void {
    this.state.revision += 1;
    this.saved = this.store.save(this.state);
    const revision = this.saved.where === 'nowhere' ? (this.onDisk?.revision ?? -1) : this.state.revision;
    this.onDisk = { revision, urgentPart, at };
    this.hasUnsaved = false;
  }
}
