import fs from 'node:fs';
import { agentOf } from '../agents/kinds.ts';
import type { JudgedSession, OwnJudge, RunClient } from '../agents/own-judge.ts';
import { maskSecrets } from '../base/masking.ts';
import { errorText } from '../base/text.ts';
import { SECOND } from '../base/time.ts';
import type { Config } from '../config/loading.ts';
import { repositoryOf, type SessionFacts, sessionName } from '../core/session/facts.ts';
import type { AskAgent } from '../judges/judge.ts';
import { type Environment, judgeFolder, type Places } from '../storage/places.ts';
import { secretVariables } from '../storage/secrets.ts';
import { describeFailure, run, succeeded } from '../system/run.ts';
import { findOutside } from './client-program.ts';
import { providerOf } from './providers.ts';
import { sharedVariables } from './restart-variables.ts';

/** No program is taken from the folders of these sessions, and no secret of this config is handed on. */
interface Exclusions {
  sessions: SessionFacts[];
  config: Pick<Config, 'written'>;
}

interface JudgingClient {
  ownJudge: OwnJudge;
  judged: JudgedSession;
  program: string;
  env: Environment;
}

/** Puts a question to a new client of the session's own agent, on this machine. */
export function agentAsker(places: Places, session: SessionFacts, exclusions: Exclusions): AskAgent {
  return async (prompt, timeoutMs, abandoned) => {
    const deadline = AbortSignal.timeout(timeoutMs);
    const signal = AbortSignal.any([abandoned, deadline]);
    const { ownJudge, judged, program, env } = await judgingClient(places, session, exclusions).catch((error) => {
      throw new Error(`it was not asked about ${sessionName(session)}: ${errorText(error)}`);
    });
    // Sessions in this folder are not watched.
    const cwd = judgeFolder(places);
    fs.mkdirSync(cwd, { recursive: true });
    const client: RunClient = async (args, input = '') => {
      const result = await run([program, ...args], { timeoutMs, input, cwd, env, signal });
      if (succeeded(result)) return result.stdout;
      throw new Error(deadline.aborted ? `no result in ${timeoutMs / SECOND} s` : maskSecrets(describeFailure(result)));
    };
    return ownJudge.ask(prompt, client, judged, places);
  };
}

/** A client that reaches the same provider as the session's, with the same login. Throws, saying why, if there is none. */
export async function judgingClient(
  places: Places,
  session: SessionFacts,
  { sessions, config }: Exclusions,
): Promise<JudgingClient> {
  const { ownJudge, name, clients } = agentOf(session);
  if (!ownJudge) throw new Error(`${name} cannot be a judge`);
  const provider = await providerOf(places, session);
  if ('obstacle' in provider) throw new Error(provider.obstacle);
  const transcripts = (session.files ?? []).map(({ path }) => path);
  const transcriptPath = transcripts.find((path) => path.includes(session.id)) ?? transcripts[0] ?? '';
  const judged = { root: session.root, transcriptPath, folders: [session.cwd, repositoryOf(session)] };
  const shared = sharedVariables(provider, ownJudge, places.env, secretVariables(config.written));
  const watchedFolders = sessions.flatMap((one) => [one.cwd, repositoryOf(one)]);
  const { program, PATH } = findOutside(watchedFolders, clients.processName, places);
  // A program inherits each variable that is not unset by name.
  const unset = Object.fromEntries(Object.keys(process.env).map((variable) => [variable, undefined]));
  const env = { ...unset, ...shared, ...ownJudge.variablesFor(judged, places), PATH, SESSION_WATCHDOG_JUDGE: '1' };
  return { ownJudge, judged, program, env };
}
