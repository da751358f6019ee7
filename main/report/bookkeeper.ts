import path from 'node:path';
import type { Agent } from '../agents/agent.ts';
import { AGENTS } from '../agents/kinds.ts';
import type { RunSources } from '../core/model/log-events.ts';
import { Shares } from '../sources/files/shares.ts';
import { inSlices } from '../sources/files/slices.ts';
import { identify } from '../sources/files/transcript.ts';
import { type Ledger, newRunLedger } from '../storage/ledgers.ts';
import { listOrEmpty, statOrNull } from '../system/files.ts';
import { noteCommits } from './commits.ts';
import { loadPricer, noteRelatives } from './prices.ts';
import { type Period, type Tallying, tally } from './tally.ts';

const DEEPEST = 4;

/** Brings ledgers up to date with transcripts and checkouts. It leaves alone what lies on a share that hangs. */
export class Bookkeeper {
  private readonly shares = new Shares();

  async count(ledger: Ledger, sources: RunSources[], period: Period): Promise<void> {
    for (const { lane, files } of sources) {
      const run = ledger.runs[lane] ?? newRunLedger();
      ledger.runs[lane] = run;
      Object.assign(run.agentIds, files);
    }
    const runs = Object.values(ledger.runs);
    const files = runs.flatMap(({ agentIds }) => Object.keys(agentIds));
    if (files.length === 0) return;
    await this.shares.probe(outermost(files.map((file) => path.dirname(path.dirname(file)))), 'long');
    const price = await loadPricer();
    const { answers } = this.shares;
    function* countAll(): Generator<void> {
      for (const run of runs) {
        for (const [file, agentId] of Object.entries(run.agentIds)) {
          const agent = AGENTS.find(({ id }) => id === agentId);
          if (agent && answers(file)) yield* countSession(file, { ...period, ledger, run, agent, price });
          yield;
        }
      }
    }
    await inSlices(countAll());
    await noteRelatives(runs, price, period.from);
  }

  async findCommits(ledger: Ledger, period: Period): Promise<void> {
    const runs = Object.values(ledger.runs);
    await this.shares.probe(outermost(runs.flatMap(({ folders }) => folders)), 'long');
    noteCommits(runs, period, this.shares.answers);
  }
}

function* countSession(transcript: string, tallying: Tallying): Generator<void> {
  const { run, agent, from } = tallying;
  for (const file of [transcript, ...subagentFiles(agent.layout.subagentFolder?.(transcript), agent, from)]) {
    const stats = statOrNull(file);
    if (!stats?.isFile() || stats.size === run.transcripts[file]?.offset) continue;
    try {
      yield* tally(file, file !== transcript || identify(file, agent)?.isSubagent === true, tallying);
    } catch {
      // The watch names a transcript that cannot be read. Here it costs only its own figures.
    }
  }
}

function subagentFiles(folder: string | undefined, agent: Agent, since: number, depth = 0): string[] {
  if (folder === undefined || depth > DEEPEST) return [];
  return listOrEmpty(folder).flatMap((name) => {
    const file = path.join(folder, name);
    if (!agent.layout.isTranscript(name)) return subagentFiles(file, agent, since, depth + 1);
    return (statOrNull(file)?.mtimeMs ?? 0) >= since ? [file] : [];
  });
}

/** Trying a folder costs a process, and a folder answers for those below it. */
function outermost(folders: string[]): string[] {
  const all = [...new Set(folders)].filter((folder) => path.isAbsolute(folder));
  return all.filter((folder) => !all.some((other) => folder.startsWith(other + path.sep)));
}
