import fs from 'node:fs';
import path from 'node:path';
import { read } from './linux-proc.ts';

const LINKS = ['root', 'ns/mnt', 'ns/net', 'ns/pid', 'ns/user'];
const RIGHTS = /^(Uid|Gid|CapBnd|Seccomp|Seccomp_filters):.*/gm;
/** The other limits differ between a terminal and a service anyway, or the clients set them for themselves. */
const LIMITS = /^Max (?:cpu time|file size|data size|processes|address space) +(\w+)/gm;

/** Whether a process has a sandbox or a limit that a child of ours would not have. */
export function isConfined(pid: number, proc = '/proc', groups = '/sys/fs/cgroup'): boolean {
  const [theirs, ours] = [`${proc}/${pid}`, `${proc}/self`];
  // Landlock shows as nothing else, so it counts also if we have it too.
  if (/^NoNewPrivs:\s*1/m.test(read(`${theirs}/status`))) return true;
  const ownLimits = limitsOf(ours);
  const ownGroups = groupsOf(ours);
  return (
    isolationOf(theirs) !== isolationOf(ours) ||
    limitsOf(theirs).some((limit, index) => limit < (ownLimits[index] ?? Infinity)) ||
    groupsOf(theirs).some((group) => !ownGroups.includes(group) && isCapped(path.posix.join(groups, group)))
  );
}

function isolationOf(folder: string): string {
  const links = LINKS.map((link) => read(`${folder}/${link}`, fs.readlinkSync));
  // AppArmor's profile or SELinux's domain. Each system has several names for having none.
  const label = read(`${folder}/attr/current`).replace(/.*unconfined.*/s, '');
  return [read(`${folder}/status`).match(RIGHTS), label, ...links].join();
}

function limitsOf(folder: string): number[] {
  const rows = [...read(`${folder}/limits`).matchAll(LIMITS)];
  return rows.map(([, soft]) => (soft === 'unlimited' ? Infinity : Number(soft)));
}

/** Its control group, and those above it. */
function groupsOf(folder: string): string[] {
  const names = /^0::(.*)/m.exec(read(`${folder}/cgroup`))?.[1]?.split('/') ?? [];
  return names.map((_, index) => names.slice(0, index + 1).join('/'));
}

/** A group without a cap has `max` in these files. */
function isCapped(group: string): boolean {
  return ['memory.max', 'memory.high', 'cpu.max'].some((file) => /^\d/.test(read(`${group}/${file}`)));
}
