import type { Launch } from '../../core/session/launch.ts';
import type { Restarter } from '../agent.ts';
import { type FlagTable, readFlags } from '../flags.ts';

const FLAGS: FlagTable = {
  kept: {
    nothing: `--no-tools -nt --no-builtin-tools -nbt --no-extensions -ne --no-mcp --no-skills -ns --offline
      --no-context-files -nc --no-prompt-templates -np`,
    word: '--tools -t --exclude-tools -xt',
    path: '--extension -e --skill --prompt-template --agent-dir',
    text: '--system-prompt --append-system-prompt',
  },
  // These choose a session or a way to show it. The session itself remembers its model.
  dropped: {
    nothing: '--print -p --continue -c --resume -r --verbose --no-themes --approve -a --no-approve -na',
    word: '--mode --session --session-id --fork --name -n --provider --model --models --thinking --use-theme --tui-mode',
    path: '--session-dir --theme',
  },
};

/** For the extension, which alone sees the arguments. A project's own extensions may be what asks for permission. */
export function launchOf(args: string[], isProjectTrusted: boolean): Launch {
  const launch = readFlags(args, FLAGS, true);
  return 'flags' in launch ? { flags: [...launch.flags, isProjectTrusted ? '--approve' : '--no-approve'] } : launch;
}

export const restart: Restarter = {
  readLaunch: () => ({ obstacle: 'it hides its flags, and runs without the extension that hooks install adds' }),
  command: ({ transcriptPath, flags, prompt }) => ({
    argv: ['pi', '--print', ...flags, '--session', transcriptPath, '--', prompt],
    env: { PI_SESSION_ID: undefined, PI_SESSION_FILE: undefined },
  }),
};
