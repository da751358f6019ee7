import type { Marker } from '../core/marker.ts';
import type { Problem } from '../core/problem.ts';
import { errorText } from '../core/text.ts';
import { SECOND } from '../core/time.ts';
import { Shares } from '../sessions/shares.ts';
import { readSpec } from '../storage/spec.ts';
import { realPathOf } from '../system/files.ts';

const LOOK_EVERY = 5 * SECOND;

/** Looks at the spec and the projects that a marker names. They may be on a share that hangs. */
export class MarkerPaths {
  /** What keeps the spec from being used. */
  problems: Problem[] = [];
  private readonly shares = new Shares();
  private readonly realFolders = new Map<string, string>();
  private lastLook = { paths: '', at: 0 };

  async look({ spec, projects = [] }: Partial<Marker>, now: number): Promise<void> {
    const paths = JSON.stringify([spec, projects]);
    if (paths === this.lastLook.paths && Math.abs(now - this.lastLook.at) < LOOK_EVERY) return;
    if (paths !== this.lastLook.paths) this.realFolders.clear();
    this.lastLook = { paths, at: now };

    const unresolved = projects.filter((folder) => !this.realFolders.has(folder));
    await this.shares.probe(spec ? [spec, ...unresolved] : unresolved, 'short');
    for (const folder of unresolved.filter(this.shares.answers)) this.realFolders.set(folder, realPathOf(folder));
    this.problems = spec ? this.specProblems(spec) : [];
  }

  /** Sessions report their folder with links resolved, and a marker written by hand may not. */
  withRealFolders(marker: Marker): Marker {
    const names = marker.projects?.flatMap((folder) => [folder, this.realFolders.get(folder) ?? folder]);
    return { ...marker, projects: names && [...new Set(names)] };
  }

  private specProblems(spec: string): Problem[] {
    try {
      if (!this.shares.answers(spec)) throw new Error(`The spec ${spec} is on a share that does not answer`);
      readSpec(spec);
      return [];
    } catch (error) {
      return [{ about: 'spec', text: `${errorText(error)}. Drift checks are paused.` }];
    }
  }
}
