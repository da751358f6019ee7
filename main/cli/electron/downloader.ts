import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { errorText } from '../../base/text.ts';

// A program of its own, so that a hang or a change of proxy cannot reach the watch. The `electron` package's installer
// shows no progress for 30 seconds and drops the cause of an error. So this fills its cache, and leaves it the unpacking.

export type Report = { received: number; total: number | null } | { error: string };

const [electronModule = '', tempDirectory] = process.argv.slice(2);
const fromElectron = createRequire(electronModule);

function report(news: Report): void {
  process.send?.(news);
}

async function download(): Promise<void> {
  const { env } = process;
  const { downloadArtifact } = await import(pathToFileURL(fromElectron.resolve('@electron/get')).href);
  const usesRemoteChecksums = env.electron_use_remote_checksums || env.npm_config_electron_use_remote_checksums;
  await downloadArtifact({
    artifactName: 'electron',
    version: fromElectron('./package.json').version,
    checksums: usesRemoteChecksums ? undefined : fromElectron('./checksums.json'),
    cacheRoot: env.electron_config_cache,
    tempDirectory,
    downloadOptions: {
      quiet: true,
      getProgressCallback: ({ transferred, total }: { transferred: number; total: number | null }) =>
        report({ received: transferred, total }),
    },
  });
}

/** The innermost cause of an error, since "fetch failed" says nothing. */
function rootCause(error: unknown): unknown {
  const inner = error instanceof AggregateError ? error.errors[0] : error instanceof Error ? error.cause : undefined;
  return inner ? rootCause(inner) : error;
}

download().catch((error: unknown) => report({ error: errorText(rootCause(error)) }));
