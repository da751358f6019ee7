import fs from 'node:fs';
import path from 'node:path';
import { judgeFolder } from '../../storage/places.ts';
import { jsonText, parseObject, replaceFile } from '../../storage/text-file.ts';
import { readTextOrEmpty } from '../../system/files.ts';
import { readSettings } from '../hook/settings-file.ts';
import { asObject, asText } from '../json.ts';
import { lastRecord } from '../last-record.ts';
import { foldersFrom, inEmptyHome, JUDGE_ROLE, type OwnJudge } from '../own-judge.ts';

const BY_KEY = 'gemini-api-key';
const PROVIDER_VARIABLE = /^(GEMINI_(API_KEY|CLI_(CUSTOM_HEADERS|SYSTEM_))|GOOGLE_)/;
const PROVIDER_LINE = /^\s*(export\s+)?(GEMINI|GOOGLE)_/m;
/** These keep out what the machine's own settings would add. */
const BARE = ['--extensions=none', '--allowed-mcp-server-names=none'];
const SETTINGS = {
  security: { auth: { selectedType: BY_KEY } },
  tools: { core: [], useRipgrep: false },
  hooksConfig: { enabled: false },
  skills: { enabled: false },
  experimental: { enableAgents: false },
  context: { includeDirectoryTree: false, memoryBoundaryMarkers: [] },
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false },
};

export const ownJudge: OwnJudge = {
  providerVariables: () => PROVIDER_VARIABLE,

  variablesFor({ root, folders }, places) {
    // A Google login lies in the user's own folder, beside their hooks and instructions.
    const settings = [path.dirname(root), ...folders.map((folder) => path.join(folder, '.gemini'))];
    if (!places.env.GEMINI_API_KEY || settings.some((folder) => (loginIn(folder) ?? BY_KEY) !== BY_KEY))
      throw new Error('Gemini judges only with a key in GEMINI_API_KEY');
    if ([...folders, judgeFolder(places), places.userHome, path.join(root, '../..')].some(hasProviderFile))
      throw new Error('a .env file may choose its provider');
    return { GEMINI_CLI_TRUST_WORKSPACE: 'true', GEMINI_TELEMETRY_ENABLED: 'false', GEMINI_SANDBOX: 'false' };
  },

  async ask(prompt, client, { transcriptPath }, places) {
    const model = asText((await lastRecord(transcriptPath, '"type":"gemini"', '"model":')).model);
    if (!model) throw new Error('its model is not in its transcript');
    return inEmptyHome(places, (home) => {
      const role = path.join(home, 'role.md');
      fs.writeFileSync(role, JUDGE_ROLE);
      replaceFile(path.join(home, '.gemini', 'settings.json'), jsonText(SETTINGS));
      // The client would attach the file that an `@` names.
      const text = prompt.replaceAll('@', '\\@');
      // When a request fails, the client writes it whole into the temporary folder.
      const env = { GEMINI_CLI_HOME: home, GEMINI_SYSTEM_MD: role, TMPDIR: home, TEMP: home };
      return client([...BARE, `--model=${model}`], text, env);
    });
  },
};

function loginIn(folder: string): string | null {
  const { security } = parseObject(readSettings(path.join(folder, 'settings.json')));
  return asText(asObject(asObject(security).auth).selectedType);
}

/** The client loads a `.env` from its folder or one above, and its process does not show what that set. */
function hasProviderFile(folder: string): boolean {
  const files = foldersFrom(folder).flatMap((one) => [path.join(one, '.env'), path.join(one, '.gemini', '.env')]);
  return files.some((file) => PROVIDER_LINE.test(readTextOrEmpty(file)));
}
