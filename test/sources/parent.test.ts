import { describe, expect, it } from 'vitest';
import { isLeftToParent, starterOf } from '../../main/sources/files/parent.ts';

/** No system has pids this high, so only the table speaks of them. */
const CLIENT = 2 ** 23;

/** The client's ancestors, the nearest first. */
const ancestors = (...lines) =>
  ['claude', ...lines].map((commandLine, index) => ({
    pid: CLIENT + index,
    parent: index < lines.length ? CLIENT + index + 1 : 1,
    name: commandLine.split(' ')[0].split('/').at(-1),
    commandLine,
    startToken: 'first',
    startedAt: 0,
  }));

it.each([
  [['/usr/bin/python3 night.py'], 'script'],
  [['bash -c claude -p Go; sleep 20'], 'script'],
  [['/bin/bash ./loop.sh'], 'script'],
  [['code-review --all'], 'script'],
  [['timeout 600 claude -p Go', 'bash loop.sh'], 'script'],
  [['node /usr/local/bin/codex exec Go', '-zsh'], 'shell'],
  [['bash --norc --noprofile'], 'shell'],
  [['tmux new-session claude'], undefined],
  [['/usr/lib/systemd/systemd --user'], undefined],
  [[], undefined],
])('a client beneath %j was started by: %s', (lines, kind) => {
  expect(starterOf(CLIENT, ancestors(...lines))?.kind).toBe(kind);
});

describe('a dead client, whose last record was at 50 s, and its parent', () => {
  const isLeft = (line, change) => {
    const table = ancestors(line);
    return isLeftToParent(starterOf(CLIENT, table), 50_000, change(table[1]));
  };
  const child = (startedAt) => (parent) => [parent, { pid: 5, parent: parent.pid, startedAt }];

  it.each([
    ['a script that lives on', 'bash loop.sh', (parent) => [parent], true],
    ['a script whose pid is now another’s', 'bash loop.sh', (parent) => [{ ...parent, startToken: 'second' }], false],
    ['a shell at its prompt, with an old job', '-zsh', child(1000), false],
    ['a shell that has gone on to the next command', '-zsh', child(60_000), true],
  ])('%s', (_, line, change, expected) => {
    expect(isLeft(line, change)).toBe(expected);
  });

  it('the watchdog, after an earlier restart', () => {
    const us = { pid: process.pid, startToken: 'first', kind: 'script' };
    expect(isLeftToParent(us, 0, [us])).toBe(false);
  });
});
