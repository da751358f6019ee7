import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { isConfined } from '../../main/system/platform/linux-confinement.ts';
import { Home, IS_WINDOWS } from '../support/home.ts';

const status = (fields) =>
  Object.entries({ Uid: '1000', Gid: '1000', CapBnd: '1ff', NoNewPrivs: 0, Seccomp: 0, ...fields })
    .map(([name, value]) => `${name}:\t${value}\n`)
    .join('');
const limits = (memory, files = 1024) =>
  `Max cpu time  unlimited  unlimited\nMax open files  ${files}  4096\nMax address space  ${memory}  unlimited\n`;
const PLAIN = {
  status: status(),
  limits: limits('unlimited'),
  cgroup: '0::/user/tray\n',
  'attr/current': 'unconfined',
};

function confined(theirs, ours = {}) {
  const home = new Home();
  for (const [pid, { root = '/', ...files }] of Object.entries({ 7: theirs, self: ours })) {
    for (const [name, text] of Object.entries({ ...PLAIN, ...files })) home.write(`proc/${pid}/${name}`, text);
    fs.symlinkSync(root, home.path('proc', pid, 'root'));
  }
  for (const [group, cap] of Object.entries({ user: '8000', 'user/small': '2000', 'user/terminal': 'max' }))
    home.write(`groups/${group}/memory.max`, `${cap}\n`);
  return isConfined(7, home.path('proc'), home.path('groups'));
}

describe.skipIf(IS_WINDOWS)('a process of Linux', () => {
  it.each([
    ['Landlock', { status: status({ NoNewPrivs: 1 }) }],
    ['Landlock that looks like our own', { status: status({ NoNewPrivs: 1 }) }, { status: status({ NoNewPrivs: 1 }) }],
    ['seccomp', { status: status({ Seccomp: 2 }) }],
    ['another user', { status: status({ Uid: '1001' }) }],
    ['chroot', { root: '/srv/jail' }],
    ['AppArmor', { 'attr/current': 'agent (enforce)' }],
    ['ulimit', { limits: limits(2000) }],
    ['the memory cap of a group above it', { cgroup: '0::/user/small/job\n' }],
  ])('is confined by %s', (_, theirs, ours = {}) => {
    expect(confined(theirs, ours)).toBe(true);
  });

  it.each([
    ["a terminal's own group, under a cap that we share", { cgroup: '0::/user/terminal\n' }],
    ['its number of open files', { limits: limits('unlimited', 256) }],
    ['a limit that is wider than ours', { limits: limits(4000) }, { limits: limits(2000) }],
  ])('is not confined by %s', (_, theirs, ours = {}) => {
    expect(confined(theirs, ours)).toBe(false);
  });
});
