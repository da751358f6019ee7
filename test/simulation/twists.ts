// What some nights have besides their plain episodes: other kinds of work, and settings that are off by default.

const ENDINGS = ['finished', 'done', 'unclear', 'escape'];

/** Makes an episode one of another kind, which neither the judge nor the closing question has a say in. */
function recast(episode, kind, more = {}) {
  Object.assign(episode, { kind, verdict: undefined, closingAnswer: undefined, ...more });
}

/** Only its own prompts name the plan. Whatever it says at its end, the boxes decide. */
function bindToPlan(random, run) {
  run.hasPlan = true;
  for (const episode of run.episodes) {
    if (episode.kind === 'paused') recast(episode, 'open-box');
    else if (ENDINGS.includes(episode.kind) && episode.kind !== 'escape')
      recast(episode, random.pick(['open-box', 'ticked']));
  }
}

function turnIntoCommand(random, run) {
  const kind = random.pick(['exit', 'command-hang', 'done']);
  const episodes = run.episodes.slice(0, 1).map(({ from }) => ({ kind, from, to: Infinity }));
  Object.assign(run, { isCommand: true, isLoop: false, episodes });
}

/** Changes the runs of a script, and returns what else the night has. */
export function addTwists({ random, runs, window, lookEvery, setBack, crashOdds, diskFails, armsAgain, ...script }) {
  // What the owner asks of the tray, and what it does in their stead, needs one that stays up and keeps its mission.
  const isOneMission = !setBack && !armsAgain?.isAfresh;
  const isSteady = isOneMission && lookEvery === 1 && crashOdds === 0 && diskFails.length === 0;
  const stopsRunaways = isSteady && random.chance(0.35);
  const hasSideRuns = isOneMission && !stopsRunaways;

  if (hasSideRuns && runs.length > 1 && random.chance(0.2)) turnIntoCommand(random, runs.at(-1));
  const sessions = runs.filter(({ isLoop, isCommand }) => !isLoop && !isCommand);
  if (isOneMission && sessions.length > 0 && random.chance(0.25)) bindToPlan(random, sessions[0]);
  for (const episode of setBack ? [] : sessions.flatMap(({ episodes }) => episodes)) {
    const { kind } = episode;
    if (kind.startsWith('subagent') && random.chance(0.5)) recast(episode, kind.replace('subagent', 'child'));
    if (kind === 'error-loop' && random.chance(0.5)) recast(episode, 'flailing');
    if (kind === 'finished' && !script.nudging && !script.judge && random.chance(0.5)) recast(episode, 'loose-end');
    if (kind === 'escape' && isSteady) recast(episode, random.pick(['stopped', 'stopped', 'unstopped']));
  }

  // A mission whose work is all finished has no fault for its budget.
  const mayFinish = ({ episodes }) => episodes.some(({ kind }) => [...ENDINGS, 'ticked'].includes(kind));
  const hasBudget = isSteady && !runs.every(mayFinish) && random.chance(0.3);
  const sometime = () => random.between(window.from, window.to - 70);
  const declinesFrom = sometime();
  return {
    settings: {
      ...script.settings,
      whenRunaway: stopsRunaways ? 'stop' : 'page',
      whenAsked: isSteady && random.chance(0.6) ? 'decline' : undefined,
      budgetUsd: hasBudget ? 10 : undefined,
    },
    spendsBudgetAt: hasBudget ? sometime() : Infinity,
    /** How long the owner leaves a session stopped. */
    continuesAfter: random.pick([random.between(1, 200), Infinity]),
    ownerReplies: isSteady && script.owner === 'acknowledges',
    hasPoller: hasSideRuns && random.chance(0.1),
    hasHeartbeat: !setBack && !script.isForgetful && random.chance(0.08),
    wristDeclines: random.chance(0.15) ? [{ from: declinesFrom, to: declinesFrom + 200 }] : [],
  };
}
