import { onTestFinished } from 'vitest';
import { pidExists } from '../../main/system/processes.ts';
import { until } from './home.ts';

/**
 * Starts a client from a script that ends with it, or else goes on with `afterwards`. A client that the test itself
 * started would be left to the test, as to any script.
 */
export async function launchClient(home, argv, { afterwards = '', ...options } = {}) {
  const script = home.spawn('/bin/sh', ['-c', `"$@" & echo $!; wait; ${afterwards}`, 'launch', ...argv], options);
  const pid = Number.parseInt(await until(() => script.out), 10);
  let isKilled = false;
  const kill = async () => {
    if (!isKilled && pidExists(pid)) process.kill(pid, 'SIGKILL');
    isKilled = true;
    await until(() => !pidExists(pid) && (afterwards || !pidExists(script.pid)));
  };
  onTestFinished(kill);
  return { pid, script, kill };
}
