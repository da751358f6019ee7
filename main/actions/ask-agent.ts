import { dirname } from 'node:path';
import type { Query } from '../agents/database.ts';
import { agentOf } from '../agents/kinds.ts';
import { type JudgedSession, makeJudgeFolder, type OwnJudge, type RunClient } from '../agents/own-judge.ts';
import { maskSecrets } from '../base/masking.ts';
import { errorText } from '../base/text.ts';
import { SECOND } from '../base/time.ts';
import { repositoryOf, sessionName } from '../core/session/facts.ts';
import type { LimitWindow } from '../core/session/limits.ts';
import { withDatabase } from '../sources/database/sqlite.ts';
import type { FoundSession } from '../sources/files/assemble.ts';
import type { Environment, Places } from '../storage/places.ts';
import { describeFailure, run, succeeded } from '../system/run.ts';
import { findTrustedProgram } from './client-program.ts';
import { providerOf } from './providers.ts';
import { sharedVariables } from './restart-variables.ts';

/** All of this machine's sessions, from whose folders no program is taken, and the variables that hold our secrets. */
export interface AskContext {
  sessions: FoundSession[];
  secrets: string[];
}

interface JudgingClient {
  ownJudge: OwnJudge;
  judged: JudgedSession;
  program: string;
  env: Environment;
}

/** Puts a question to a new client of the session's own agent, on this machine. */
export async function askAgent(
  places: Places,
  sessionId: string,
  context: AskContext,
  { prompt, timeoutMs, signal: abandoned }: { prompt: string; timeoutMs: number; signal: AbortSignal },
): Promise<string> {
  const deadline = AbortSignal.timeout(timeoutMs);
  const signal = AbortSignal.any([abandoned, deadline]);
  const { ownJudge, judged, program, env } = await judgingClient(places, sessionId, context).catch((error) => {
    const session = context.sessions.find(({ id }) => id === sessionId) ?? { id: sessionId, cwd: '' };
    throw new Error(`it was not asked about ${sessionName(session)}: ${errorText(error)}`);
  });
  const cwd = makeJudgeFolder(places);
  const client: RunClient = async (args, input = '', added = {}) => {
    const result = await run([program, ...args], { timeoutMs, input, cwd, env: { ...env, ...added }, signal });
    if (succeeded(result)) return result.stdout;
    throw new Error(deadline.aborted ? `no result in ${timeoutMs / SECOND} s` : maskSecrets(describeFailure(result)));
  };
  return ownJudge.ask(prompt, client, judged, places);
}

/** The limits of the session's account, by a call that is made as the judge's is. None if it is no subscription. */
export async function askLimits(
  places: Places,
  sessionId: string,
  context: AskContext,
  timeoutMs: number,
): Promise<LimitWindow[]> {
  const { ownJudge, program, env } = await judgingClient(places, sessionId, context);
  if (!ownJudge.limits) return [];
  const { args, input, read } = ownJudge.limits;
  const result = await run([program, ...args], { timeoutMs, input, cwd: makeJudgeFolder(places), env });
  // At a limit that is used up, the client names it and then fails.
  const windows = result.ended === 'exit' ? read(result.stdout) : [];
  if (windows.length > 0 || succeeded(result)) return windows;
  throw new Error(maskSecrets(describeFailure(result)));
}

/** A client that reaches the same provider as the session's, with the same login. Throws, saying why, if there is none. */
export async function judgingClient(
  places: Places,
  sessionId: string,
  { sessions, secrets }: AskContext,
): Promise<JudgingClient> {
  const session = sessions.find(({ id }) => id === sessionId);
  if (!session) throw new Error('its client was not seen');
  const { ownJudge, name, clients, database } = agentOf(session);
  if (!ownJudge) throw new Error(`${name} cannot be a judge`);
  const provider = await providerOf(places, session);
  if ('obstacle' in provider) throw new Error(provider.obstacle);
  const transcripts = (session.files ?? []).map(({ path }) => path);
  const transcriptPath = transcripts.find((path) => path.includes(session.id)) ?? transcripts[0] ?? '';
  const shared = sharedVariables(provider, ownJudge, places.env, secrets);
  const query: Query | undefined =
    database && ((...asked) => withDatabase(dirname(transcriptPath), (read) => read(...asked)));
  const folders = [session.cwd, repositoryOf(session)];
  const judged = { root: session.root, transcriptPath, folders, variables: shared, query };
  const watchedFolders = sessions.flatMap((one) => [one.cwd, repositoryOf(one)]);
  const { program, PATH } = findTrustedProgram(watchedFolders, clients.processName, places);
  // A program inherits each variable that is not unset by name.
  const unset = Object.fromEntries(Object.keys(process.env).map((variable) => [variable, undefined]));
  const env = { ...unset, ...shared, ...ownJudge.variablesFor(judged, places), PATH, SESSION_WATCHDOG_JUDGE: '1' };
  return { ownJudge, judged, program, env };
}
