import os from 'node:os';
import { plainLine } from '../../base/text.ts';
import { pidDomain } from '../../system/processes.ts';

const HOST_NAME = os.hostname();

/** A name for the machine behind a root. `foreignDomain` is that of a client whose process cannot be seen. */
export function hostOf(root: string, foreignDomain: string | null): string {
  const [, server, share] = /^\\\\([^\\?.][^\\]*)\\([^\\]+)/.exec(root) ?? [];
  if (server) return plainLine(/^wsl(\$|\.localhost)$/i.test(server) ? `${share} (WSL)` : server, 60);
  if (foreignDomain === null) return HOST_NAME;
  const [system, name] = foreignDomain.split(':');
  if (system !== 'linux') return plainLine(name || 'another machine', 60);
  // Linux gives a machine's id, which a container shares with its host or lacks.
  return name && name !== pidDomain().split(':')[1] ? `machine ${plainLine(name.slice(0, 8))}` : 'a container';
}
