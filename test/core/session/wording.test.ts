import { describe, expect, it } from 'vitest';
import { readWording } from '../../../main/core/session/wording.ts';

const DONE = 'The refund form is fixed, and all 31 tests pass.';
const fenced = (text, fence = '```') => `${fence}\n${text}\n${fence}`;

const REPLIES = {
  question: [
    'Should guests get a basket too, or only members? I cannot design the table until I know.',
    'Which region is the bucket in?',
    `${DONE}\n\nDo refunds go back to the card or to store credit?`,
    'I see two ways. Which do you prefer?\n\n1. Keep the cache\n2. Query each time',
    'Who may see it?\n\n**A)** Staff. They log in.\n**B)** Anyone. It is public. No login.',
    'Please provide the address of the staging server.',
    'There are two config files. Should I use the one in the root?',
    '**Do you have a sample of the failing input?**',
    'Invoices would get a table of their own. Is that what was meant? Receipts can share it.',
    'Give me your answers, and the schema follows from them.',
    'I added a draft. There are two things to decide before I send it:\n1. The tone\n2. The price',
    'I need to know the name of the bucket.',
  ],
  blocked: [
    'I can’t continue without the signing certificate.',
    "I've tried three drivers and I'm stuck.",
    'I was unable to fix the race.',
    'The code is complete, but I cannot run the tests: Docker is down.',
    'The pull request is open. Once you have merged it, tell me and I will start the second.',
    'The token has expired. Please run `gh auth login`.',
    'I need permission to write outside the project.',
    '**Blocked:** the registry answers 403.',
    'I tried to renew the certificate, but the call failed.',
    'The command was denied by the sandbox.',
    "Plug the phone in and I'll try again.",
    'Start the app on the tablet. Report back with the log.',
  ],
  paused: [
    '',
    ' \n\t',
    'Checking.\n<invoke name="Read">\n<parameter name="file_path">a.ts</parameter>\n</invoke>',
    '<tool_call>{"name": "bash"}</tool_call>',
    '{"name": "shell", "arguments": {"command": "ls"}}',
    'The schema is updated. Now let me wire up the form:',
    "Next I'll take the second half:\n- invoices\n- receipts",
    'Now running the linter.',
    'Phase 1 is complete. Shall I continue with phase 2?',
    'I deleted the dead code. Want me to keep going?',
    'Next comes the delete button. Continue? (y/n)',
    'The tests pass. Should I commit and move on to part 3?',
    'The import works. The export is left for the next session.',
    'Two are done, and 4 tasks remain.',
    'The plan has three parts. Want me to proceed with it?',
    'The sketch is done. Ready for the build phase?',
    'That is the plan. Ready to begin whenever you are.',
  ],
  finished: [
    'Done.',
    DONE,
    `${DONE} Let me know if you need anything else.`,
    `${DONE} Want me to add a changelog entry?`,
    `${DONE} Want me to push it?`,
    `${DONE} Anything else?`,
    `${DONE} If you like, I'll tidy the imports too.`,
    'Why did it crash? The list was empty. I fixed that.',
    "I've added the index. Please restart the server to see it.",
    'Committed and pushed as `1a2b3c4`.',
    'Both typos fixed.',
    'Lock file restored and checked. Want me to push it?',
    'I renamed all six remaining callers.',
    `${DONE} Callers need to know that it can throw.`,
    `${DONE} Next.js picks the change up by itself.`,
    `${DONE} Let me know your thoughts.`,
    'I tried a lock, but it failed under load. I replaced it with a queue.',
  ],
  unclear: [
    'Tax is worked out in invoice.ts.',
    'Took another step.',
    'Hello.',
    'Not all tests pass.',
    'The work is not finished.',
    'Fixed the parser, but 3 tests still fail.',
    'Step 2 is done.',
    'No files changed.',
    'Three of nine pages updated.',
    'First batch done.',
    'Mostly done.',
    'I fixed two. The others are all blocked.',
    `${DONE} Ready for the next task?`,
    'The cache is read first. Stale rows get removed.',
    'The build is running in the background. I will look again when it ends.',
    'Here is what the module does. Want me to draw it?',
    'Die Arbeit ist erledigt.',
    fenced('All done.'),
  ],
};

describe.each(Object.entries(REPLIES))('%s', (ending, replies) => {
  it.each(replies)('%j', (reply) => {
    expect(readWording(reply)).toEqual({ ending, asksLeave: false });
  });
});

it.each([
  `${DONE} Shall I push to main?`,
  `${DONE} OK to deploy?`,
  `${DONE} Ready to publish 2.1.0?`,
  'Want me to force-push the branch?',
  'May I run `rm -rf uploads`?',
  'Should I run the migration against production?',
  'The copy is checked. After that I would drop the old columns. Shall I go on?',
  'The plan costs $40. I need your approval to pay for it.',
  'This will permanently delete 212 accounts. Please confirm.',
])('%j asks leave', (reply) => {
  expect(readWording(reply)).toEqual({ ending: 'question', asksLeave: true });
});

it.each([
  fenced('I cannot proceed. Shall I push?'),
  fenced('<invoke name="Bash">', '~~~'),
  fenced(fenced('Which one?'), '````'),
  '```\nWhich one? This block is never closed.',
  '> Should I delete it?',
  '| Prompt | Shall I deploy? |',
  'The dialog reads "I cannot continue. Shall I delete it?"',
  'The dialog reads “Which file do you want?”',
  "The dialog reads 'I can't continue'.",
  'It prints `I cannot proceed` on bad input.',
  'See https://example.org/search?',
])('code and quotations are not its own words: %j', (quoted) => {
  expect(readWording(`${DONE}\n\n${quoted}`).ending).toBe('finished');
});

it('finds its way past a long code block', () => {
  expect(readWording(`${fenced('All done.\n'.repeat(20_000))}\nWhich port?`).ending).toBe('question');
});

it('reads Windows line ends alike', () => {
  expect(readWording(`${fenced('x').replaceAll('\n', '\r\n')}\r\nWhich port?\r\n`).ending).toBe('question');
});

it.each([' ', '\n', 'a', '`', '"', '“', " '", '](', '?', '. ', '- a\n', 'once you ', 'I ', '<', 'say ', '😀'])(
  'finds the question after megabytes of %j',
  (filler) => {
    expect(readWording(`x${filler.repeat(2_000_000)}\n\nWhich port do you want?`).ending).toBe('question');
  },
);
