import { readTextOrEmpty } from '../../system/files.ts';
import type { Restarter } from '../agent.ts';
import { type FlagTable, readFlags } from '../flags.ts';
import { asObject, asText, blocksOf, type Json } from '../json.ts';
import { homeOf } from './layout.ts';

/** How far from a transcript's end its last settings are looked for. */
const SEARCHED = 32 * 1024 * 1024;
const SANDBOXES = ['read-only', 'workspace-write', 'danger-full-access'];
const SUBCOMMANDS = ['exec', 'e', 'resume'];

const FLAGS: FlagTable = {
  kept: {
    nothing:
      '--oss --strict-config --ignore-user-config --ignore-rules --approve-for-me --dangerously-bypass-hook-trust',
    word: '-p --profile --local-provider --enable --disable',
    path: '--add-dir --output-schema -o --output-last-message',
    text: '-c --config',
  },
  // These choose a folder or a way to show the session. Or the transcript knows better: the model, and permissions.
  dropped: {
    nothing: `--json --last --all --no-daemon --no-alt-screen --worktree --skip-git-repo-check --trust
      --full-auto --yolo --dangerously-bypass-approvals-and-sandbox`,
    word: '-m --model --color -s --sandbox -a --ask-for-approval',
    path: '-C --cd',
    list: '-i --image',
  },
};

export const restart: Restarter = {
  readLaunch(words, isExact) {
    if (words.includes('app-server')) return { obstacle: 'a daemon ran it, so its own flags are not known' };
    const args = words.slice(1);
    while (SUBCOMMANDS.includes(args[0] ?? '')) args.shift();
    return readFlags(args, FLAGS, isExact);
  },

  providerVariables: () => /^(?!CODEX_(HOME|THREAD_ID|MANAGED_\w+)$)(CODEX|OPENAI|AZURE_OPENAI)_/,

  // `codex exec` asks nobody: what would need approval is refused. It also refuses a session that another client holds.
  command: ({ sessionId, transcriptPath, flags, prompt }) => ({
    argv: [
      'codex',
      'exec',
      ...flags,
      ...settingFlags(lastSettings(transcriptPath), flags.includes('--approve-for-me')),
      '--skip-git-repo-check',
      'resume',
      sessionId,
      '--',
      prompt,
    ],
    env: { CODEX_HOME: homeOf(transcriptPath), CODEX_THREAD_ID: undefined },
  }),
};

/** The flags for the last turn's model and sandbox, which a person may have changed since the start. */
function settingFlags(settings: Json, approvesItself: boolean): string[] {
  const { sandbox_policy: policy, approval_policy: approvals, permission_profile: profile } = settings;
  const { type, ...details } = asObject(policy);
  const entries = blocksOf(asObject(asObject(profile).file_system).entries);
  const readsAll = entries.some(({ path }) => asObject(asObject(path).value).kind === 'root');
  const isCustom =
    entries.length > 0 && (!readsAll || entries.some(({ access }) => access !== 'read' && access !== 'write'));
  const mode = asText(type) ?? '';
  const model = asText(settings.model);
  if (!model) throw new Error('its model is not in its transcript');
  // `--approve-for-me` sets the sandbox itself, and conflicts with `--sandbox`.
  const isKnown = approvesItself
    ? mode === 'workspace-write' && settings.approvals_reviewer !== 'user'
    : SANDBOXES.includes(mode);
  if (!isKnown || isCustom || (approvals !== 'never' && approvals !== 'on-request'))
    throw new Error('its permissions cannot be given to a client without a terminal');
  const limits =
    mode === 'workspace-write' ? Object.entries({ network_access: false, writable_roots: [], ...details }) : [];
  return [
    `--model=${model}`,
    ...(approvesItself ? [] : ['--sandbox', mode]),
    ...limits.flatMap(([key, value]) => ['-c', `sandbox_workspace_write.${key}=${JSON.stringify(value)}`]),
  ];
}

/** A record that the kill has torn makes it throw, as an earlier one may give wider permissions. */
function lastSettings(transcript: string): Json {
  const tail = readTextOrEmpty(transcript, SEARCHED);
  // Inside a text the quotes would be escaped.
  const at = tail.lastIndexOf('"type":"turn_context"');
  if (at < 0) throw new Error('its permissions are not in its transcript');
  const line = tail.slice(tail.lastIndexOf('\n', at) + 1, tail.indexOf('\n', at));
  return asObject(asObject(JSON.parse(line)).payload);
}
