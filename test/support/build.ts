import { execFileSync } from 'node:child_process';

/** Tests of the command line and the app run the bundles that users get. */
export default function build() {
  execFileSync(process.execPath, ['--import', 'tsx', 'build/bundle.ts'], { stdio: 'inherit' });
}
