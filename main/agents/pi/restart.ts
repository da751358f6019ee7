import fs from 'node:fs';
import type { Restarter } from '../agent.ts';
import { CLOUD_VARIABLES } from '../variables.ts';
import { launchFolder } from './extension-files.ts';
import { piFolder } from './layout.ts';

/** For these pi would fall back on something else. Without any other provider's key it refuses by itself. */
const PROVIDER_VARIABLES = new RegExp(`^(ANTHROPIC|CLOUDFLARE)_|^PI_CODING_AGENT_DIR$|${CLOUD_VARIABLES.source}`);

export const restart: Restarter = {
  readLaunch: () => ({ obstacle: 'it hides its flags, and runs without the extension that hooks install adds' }),
  providerVariables: () => PROVIDER_VARIABLES,
  launchFolder: (places) => (fs.existsSync(piFolder(places)) ? launchFolder(places.home) : null),
  command: ({ transcriptPath, flags, prompt }) => ({
    argv: ['pi', '--print', ...flags, '--session', transcriptPath, '--', prompt],
    env: { PI_SESSION_ID: undefined, PI_SESSION_FILE: undefined },
  }),
};
