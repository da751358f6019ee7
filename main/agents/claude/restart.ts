import path from 'node:path';
import type { Restarter } from '../agent.ts';
import { type FlagTable, readFlags } from '../flags.ts';
import { CLOUD_VARIABLES } from '../variables.ts';
import { lastMode } from './permission-mode.ts';

const PROGRAM = /(^|[\\/])(claude(\.exe)?|cli\.m?js|versions[\\/][\d.]+)$/;
const SKIP_PERMISSIONS = '--dangerously-skip-permissions';
/** What a session or an editor hands down to a client that it starts. */
const HANDED_DOWN = [
  'CLAUDECODE',
  ...['SESSION_ID', 'ENTRYPOINT', 'CHILD_SESSION', 'SESSION_ATTENDED', 'SSE_PORT'].map((name) => `CLAUDE_CODE_${name}`),
];
/** The config folder is known from the transcript's. */
const OWN_VARIABLES = new RegExp(`^(?!(${HANDED_DOWN.join('|')}|CLAUDE_CONFIG_DIR)$)(ANTHROPIC|CLAUDE)_`);

const FLAGS: FlagTable = {
  kept: {
    nothing: `${SKIP_PERMISSIONS} --allow-dangerously-skip-permissions --restricted --safe-mode --bare --brief
      --strict-mcp-config --disable-slash-commands --chrome --no-chrome --exclude-dynamic-system-prompt-sections`,
    word: `--permission-mode --permission-prompts --permission-prompt-tool --model --fallback-model
      --effort --autocompact --max-turns --max-budget-usd --plugin-url --system-prompt-snapshot`,
    path: '--settings --plugin-dir --system-prompt-file --append-system-prompt-file',
    text: '--system-prompt --append-system-prompt --agent --agents --json-schema --setting-sources',
    list: '--allowedTools --allowed-tools --disallowedTools --disallowed-tools --tools --add-dir --mcp-config --betas',
  },
  // These choose a session, or a way to show it.
  dropped: {
    nothing: `-p --print -c --continue --fork-session --verbose --ide --tmux --ax-screen-reader
      --include-partial-messages --include-hook-events --forward-subagent-text`,
    word: '--session-id -n --name --output-format --debug-file',
    'maybe-word': '-r --resume --from-pr -w --worktree -d --debug --remote-control --prompt-suggestions',
  },
};

export const restart: Restarter = {
  readLaunch(words, isExact) {
    // `node` may come first, and the program's own path may have been split at a space.
    const program = words.findIndex((word) => PROGRAM.test(word) || word.startsWith('-'));
    return readFlags(words.slice(PROGRAM.test(words[program] ?? '') ? program + 1 : 1), FLAGS, isExact);
  },

  providerVariables: (names) =>
    names.some((name) => name.startsWith('CLAUDE_CODE_USE_'))
      ? new RegExp(`${OWN_VARIABLES.source}|${CLOUD_VARIABLES.source}`)
      : OWN_VARIABLES,

  async command({ sessionId, root, transcriptPath, flags, isHeadless, prompt }, { userHome, home }) {
    const folder = path.dirname(root);
    const mode = await lastMode(home, sessionId, transcriptPath);
    // Nobody can change the mode of a headless client, but it may begin to plan by itself.
    const carried = [isHeadless ? '-p' : '--bg', ...(isHeadless && mode !== 'plan' ? flags : inMode(mode, flags))];
    return {
      argv: ['claude', '--resume', sessionId, ...carried, '--', prompt],
      env: {
        // Set to the usual folder, it would still make the client look for another login.
        ...(folder !== path.join(userHome, '.claude') && { CLAUDE_CONFIG_DIR: folder }),
        ...Object.fromEntries(HANDED_DOWN.map((name) => [name, undefined])),
      },
    };
  },
};

/**
 * A person may have changed the mode since the start, and the client's usual one may be wider than either. Only the
 * flags that were seen can skip all permissions, and never a record.
 */
function inMode(mode: string | undefined, flags: string[]): string[] {
  if (!mode || mode === 'bypassPermissions') return flags;
  const others = flags
    .filter((word, index) => !/^--permission-mode(=|$)/.test(word) && flags[index - 1] !== '--permission-mode')
    .filter((word) => word !== SKIP_PERMISSIONS);
  return [...others, '--permission-mode', mode];
}
