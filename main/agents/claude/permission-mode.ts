import fs from 'node:fs/promises';
import { parse } from 'jsonc-parser';
import { spoolFile } from '../../storage/hook-files.ts';
import { readJsonOrNull } from '../../system/files.ts';
import { asObject, asText } from '../json.ts';

/** One that is not listed counts as the narrowest. */
const NARROW_TO_WIDE = ['plan', 'dontAsk', 'default', 'acceptEdits', 'auto', 'bypassPermissions'];
const EVENTS_WITH_MODE = ['UserPromptSubmit', 'PermissionRequest', 'PostToolUse', 'PostToolUseFailure'];
/** The client does not say what follows a plan, so that is taken to be the mode that asks. */
const MODE_AFTER = new Map<unknown, string>([
  ['plan_mode', 'plan'],
  ['plan_mode_exit', 'default'],
]);

/**
 * The session's permission mode. The transcript and the hooks each lag behind a change of mode, so the narrower of the
 * two counts.
 */
export async function lastMode(home: string, sessionId: string, transcriptPath: string): Promise<string | undefined> {
  const modes = [await recordedMode(transcriptPath), spooledMode(home, sessionId)].flatMap((mode) => mode ?? []);
  return modes.sort((a, b) => NARROW_TO_WIDE.indexOf(a) - NARROW_TO_WIDE.indexOf(b))[0];
}

/** The last permission mode in the transcript. The client notes its mode with each prompt, and again every so often. */
async function recordedMode(transcriptPath: string): Promise<string | undefined> {
  let mode: string | undefined;
  for await (const line of (await fs.open(transcriptPath)).readLines()) {
    if (!line.includes('"permissionMode"') && !line.includes('"plan_mode')) continue;
    // This parser takes a line that the kill has torn, too.
    const { permissionMode, attachment, isSidechain } = asObject(parse(line));
    if (!isSidechain) mode = asText(permissionMode) ?? MODE_AFTER.get(asObject(attachment).type) ?? mode;
  }
  return mode;
}

function spooledMode(home: string, sessionId: string): string | null {
  const events = EVENTS_WITH_MODE.map((event) => asObject(readJsonOrNull(spoolFile(home, sessionId, event))));
  const [newest] = events.filter(({ mode }) => mode).sort((a, b) => Number(b.at) - Number(a.at));
  return asText(newest?.mode);
}
