import { split } from 'shlex';
import type { Answer } from '../../core/session/requests.ts';
import type { Dialogs } from '../agent.ts';
import { asObject, asText, blocksOf, type Json } from '../json.ts';
import { withDaemon } from './daemon.ts';
import { homeOf } from './layout.ts';
import { commandOf } from './tools.ts';

const METHODS = {
  command: 'item/commandExecution/requestApproval',
  patch: 'item/fileChange/requestApproval',
  question: 'item/tool/requestUserInput',
};

/** Whoever joins a session at the daemon is sent its open dialog, and may answer it. */
export const dialogs: Dialogs = {
  async answer(_, requestId, answer, { id: threadId, cwd, transcriptPath, requests }) {
    const shown = requests?.find(({ id }) => id === requestId);
    if (!shown || !transcriptPath) throw new Error('its dialog is over');
    const method = METHODS[shown.kind === 'question' ? 'question' : shown.tool === 'apply_patch' ? 'patch' : 'command'];

    await withDaemon(homeOf(transcriptPath), async (daemon) => {
      await daemon.call('thread/resume', { threadId, excludeTurns: true });
      const request = await daemon.awaitMessage(
        (message) => message.method === method && asObject(message.params).threadId === threadId,
      );
      const params = asObject(request.params);
      if (answer.choice === 'allow' && !isExactly(params, shown.text, cwd))
        throw new Error('its dialog asks for something other than what was shown');
      // A refusal has no place for a reason.
      if (answer.choice === 'deny' && shown.kind === 'permission' && answer.text) {
        const input = [{ type: 'text', text: answer.text }];
        await daemon.call('turn/steer', { threadId, expectedTurnId: params.turnId, input });
      }
      daemon.reply(request.id, shown.kind === 'question' ? answersTo(params, answer) : decisionOf(answer));
      await daemon.awaitMessage(
        (message) => message.method === 'serverRequest/resolved' && asObject(message.params).requestId === request.id,
      );
    });
  },
};

/**
 * Whether the command to approve is the one that was shown. That came from the transcript, and a script may run
 * something else.
 */
function isExactly(params: Json, command: string, cwd: string): boolean {
  const asksMore = params.networkApprovalContext || params.additionalPermissions;
  return !asksMore && params.cwd === cwd && commandOf(split(asText(params.command) ?? '')) === command;
}

function decisionOf({ choice }: Answer): Json {
  return { decision: choice === 'allow' ? 'accept' : 'decline' };
}

function answersTo({ questions }: Json, { text }: Answer): Json {
  return { answers: Object.fromEntries(blocksOf(questions).map(({ id }) => [id, { answers: [text] }])) };
}
