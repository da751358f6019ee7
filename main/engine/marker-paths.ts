import path from 'node:path';
import type { Problem } from '../base/problem.ts';
import { errorText } from '../base/text.ts';
import { SECOND } from '../base/time.ts';
import type { PlanCopy } from '../core/model/context.ts';
import type { Marker } from '../core/model/mission-plan.ts';
import { Shares } from '../sources/files/shares.ts';
import { PlanFiles } from '../storage/plan.ts';
import { readSpec } from '../storage/spec.ts';
import { checkoutHolding, worktreesOf } from '../storage/worktrees.ts';
import { realPathOf } from '../system/files.ts';

const CHECK_EVERY = 5 * SECOND;

/** Checks the spec, the plan and the projects that a marker names. They may be on a share that hangs. */
export class MarkerPaths {
  /** What keeps the spec or the plan from being used. */
  problems: Problem[] = [];
  planCopies: PlanCopy[] = [];
  private readonly plans = new PlanFiles();
  private readonly shares = new Shares();
  private readonly realFolders = new Map<string, string>();
  /** For each project. A worktree that is removed stays, as its session may have left a fault. */
  private readonly worktrees = new Map<string, Set<string>>();
  private lastCheck = { paths: '', at: 0 };

  async refresh({ spec, plan, projects = [] }: Partial<Marker>, now: number): Promise<void> {
    const paths = JSON.stringify([spec, plan, projects]);
    if (paths === this.lastCheck.paths && Math.abs(now - this.lastCheck.at) < CHECK_EVERY) return;
    if (paths !== this.lastCheck.paths) this.realFolders.clear();
    this.lastCheck = { paths, at: now };

    await this.shares.probe([spec ?? [], plan ?? [], projects].flat(), 'short');
    for (const folder of projects.filter(this.shares.answers)) {
      const real = this.realFolders.get(folder) ?? realPathOf(folder);
      this.realFolders.set(folder, real);
      this.worktrees.set(folder, new Set([...(this.worktrees.get(folder) ?? []), ...worktreesOf(real)]));
    }
    const problems = spec ? this.specProblems(spec) : [];
    this.planCopies = await this.readPlan(plan).catch((error) => {
      problems.push({ about: 'plan', text: `${errorText(error)}. Until that is mended, it says nothing of any run.` });
      return [];
    });
    this.problems = problems;
  }

  /** Sessions report their folder with links resolved, and a marker written by hand may not. */
  withRealFolders(marker: Marker): Marker {
    const names = marker.projects?.flatMap((folder) => [folder, this.realFolders.get(folder) ?? folder]);
    const worktrees = (marker.projects ?? []).flatMap((folder) => [...(this.worktrees.get(folder) ?? [])]);
    return { ...marker, projects: names && [...new Set(names)], worktrees };
  }

  /** The plan, and then those of its copies in other worktrees that can be read. */
  private async readPlan(plan: string | undefined): Promise<PlanCopy[]> {
    if (!plan) return [];
    if (!this.shares.answers(plan)) throw new Error(`The plan ${plan} is on a share that does not answer`);
    const file = realPathOf(plan);
    const folder = path.dirname(file);
    const top = checkoutHolding(folder) ?? folder;
    const original = await this.plans.read(file, top);
    const copies = worktreesOf(top)
      .filter((other) => other !== top)
      .map((other) => this.plans.read(path.join(other, path.relative(top, file)), other).catch(() => []));
    return [original, ...(await Promise.all(copies)).flat()];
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
