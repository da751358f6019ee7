import which from 'which';
import { until } from './home.ts';
import { serve } from './services.ts';

/** Runs a program from the PATH on a free loopback port until its home goes. `argsFor` gets `host:port`. */
export async function startServer(home, program, argsFor, readyPath) {
  const { url, close } = await serve(() => [200]);
  close();
  home.spawn(which.sync(program), argsFor(new URL(url).host));
  await until(async () => (await fetch(`${url}${readyPath}`).catch(() => null))?.ok);
  return url;
}
