/** The `hostId` of the machine that the watchdog runs on. */
export const THIS_HOST = '';

/** Makes a session's id or a pid unique among all hosts. Those of this machine stay as they are. */
export function onHost(hostId: string, id: string | number): string {
  return hostId === THIS_HOST ? String(id) : `${hostId}:${id}`;
}

export function processKey(
  { hostId }: { hostId: string },
  { pid, startToken }: { pid: number; startToken: string | null },
): string {
  return onHost(hostId, `${pid} ${startToken}`);
}
