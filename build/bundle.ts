import fs from 'node:fs';
import path from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import { settingsJsonSchema } from '../main/setup/settings-form.ts';

const root = path.resolve(import.meta.dirname, '..');
const common = { absWorkingDir: root, bundle: true, logLevel: 'warning', minify: true } satisfies BuildOptions;

/** CommonJS, since a sandboxed preload can be nothing else, and the packaged app runs the command line from its archive. */
const forNode = {
  ...common,
  platform: 'node',
  format: 'cjs',
  target: 'node18',
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  external: ['electron'],
  mainFields: ['module', 'main'],
  define: { 'import.meta.url': '__bundleUrl' },
} satisfies BuildOptions;

const bundleUrl = 'const __bundleUrl = require("node:url").pathToFileURL(__filename).href;';

fs.rmSync(path.join(root, 'dist'), { recursive: true, force: true });
await Promise.all([
  build({ ...forNode, entryPoints: { cli: 'main/cli/main.ts' }, banner: { js: `#!/usr/bin/env node\n${bundleUrl}` } }),
  build({ ...forNode, entryPoints: { desktop: 'main/desktop/main.ts' }, banner: { js: bundleUrl } }),
  build({ ...forNode, entryPoints: { preload: 'main/desktop/preload.ts', hook: 'main/cli/hook.ts' } }),
  build({
    ...common,
    target: 'chrome114',
    entryPoints: ['index.html', 'popup.html', 'index.tsx', 'popup.tsx'].map((name) => `renderer/${name}`),
    outdir: 'dist/renderer',
    loader: { '.html': 'copy', '.svg': 'file', '.wav': 'file' },
  }),
]);
fs.writeFileSync(path.join(root, 'dist/config.schema.json'), `${JSON.stringify(settingsJsonSchema(), null, 2)}\n`);
