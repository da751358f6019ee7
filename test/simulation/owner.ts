import { requestOf } from '../../main/core/answers/requests.ts';

// What the owner tells a run through the popup.

const CHOICES = { dialog: 'deny', question: 'reply', blocked: 'reply', 'needs-you': 'reply', stopped: 'continue' };

/** With a double click, of which only the first may count. */
async function answer({ night, seen, minute }, { id: sessionId, run, episode }) {
  const shown = night.look.decision.runs.find(({ facts }) => facts.id === sessionId);
  const requestId = requestOf(shown, night.config.settings)?.id ?? null;
  const attempt = {
    sessionId,
    requestId,
    choice: CHOICES[episode.kind],
    text: 'Yes',
    by: 'the popup',
    sender: 'owner',
  };
  for (const click of [1, 2])
    night.engine.submit({ type: 'answer', id: `${sessionId} ${minute} ${click}`, ...attempt });
  seen.replies.push({ minute, run: run.name });
  await night.pass();
}

/** Answers each run that the last page named, if it still waits for a word. */
export async function replyToPage(stage) {
  const page = stage.seen.sends.at(-1);
  for (const agent of stage.agents) {
    const { run, episode } = agent;
    const isWaiting = episode?.from < page.minute && episode.kind in CHOICES && episode.kind !== 'stopped';
    if (isWaiting && !run.isLoop && page.names.includes(run.name)) await answer(stage, agent);
  }
}

/** Stops the runs that the script says, and lets a stopped one go on when its time has come. */
export async function stopAndContinue(stage) {
  const { night, minute } = stage;
  for (const agent of stage.agents) {
    const { episode, id: sessionId } = agent;
    if (episode?.from === minute && episode.kind.endsWith('stopped') && !agent.isHeld) {
      stage.seen.stopsAsked.push({ minute, run: agent.run.name });
      await night.submit({ type: 'stop', sessionId, by: 'the popup' });
    } else if (episode?.continueAt <= minute) {
      episode.continueAt = Infinity;
      await answer(stage, agent);
    }
  }
}
