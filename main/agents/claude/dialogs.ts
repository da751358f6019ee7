import type { Answer, Request } from '../../core/session/requests.ts';
import { inputText, questionsIn, reasonIn } from '../dialog-text.ts';
import { asObject, asObjects, asText, type Json } from '../json.ts';

/** In the hook's entry, it gives the right to allow. Claude Code asks the owner before an agent edits its settings. */
export const ALLOW_FLAG = '--may-allow';

/** What a PermissionRequest asks, as a person should see it. */
export function requestIn({
  tool_name,
  tool_input,
}: Json): Pick<Request, 'kind' | 'tool' | 'text' | 'reason' | 'options'> {
  const [tool, input] = [asText(tool_name), asObject(tool_input)];
  if (tool === 'AskUserQuestion') return { kind: 'question', tool, ...questionsIn(input.questions) };
  if (tool === 'ExitPlanMode') return { kind: 'plan', tool, text: asText(input.plan) ?? '' };
  const command = tool === 'Bash' || tool === 'PowerShell' ? asText(input.command) : null;
  return { kind: 'permission', tool, text: inputText(input, command), reason: command ? reasonIn(input) : undefined };
}

/** The hook's `decision`. Only `allow` lets a command run. */
export function decisionFor({ tool_name, tool_input }: Json, { choice, text }: Answer): Json {
  const input = asObject(tool_input);
  // A plan needs its input back. A command that came with one would be held against the rules again, and asked anew.
  if (choice === 'allow') return { behavior: 'allow', updatedInput: tool_name === 'ExitPlanMode' ? input : undefined };
  if (choice !== 'reply' || tool_name !== 'AskUserQuestion') return { behavior: 'deny', message: text };
  const answers = Object.fromEntries(asObjects(input.questions).map(({ question }) => [question, text]));
  return { behavior: 'allow', updatedInput: { ...input, answers } };
}
