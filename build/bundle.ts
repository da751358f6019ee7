import fs from 'node:fs';
import path from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import { settingsJsonSchema } from '../main/config/form.ts';
import { packProbe } from './probe-kit.ts';

const root = path.resolve(import.meta.dirname, '..');
const common = { absWorkingDir: root, bundle: true, logLevel: 'warning', minify: true } satisfies BuildOptions;

/** CommonJS, since a sandboxed preload can be nothing else, and the packaged app runs the command line from its archive. */
const forNode = {
  ...common,
  platform: 'node',
  format: 'cjs',
  target: 'node20.19',
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  // Only a proxy needs undici, and only counting needs prices, so they are bundles that no other start has to parse.
  alias: { undici: './undici.cjs', '@pydantic/genai-prices': './prices.cjs' },
  external: ['electron', './undici.cjs', './prices.cjs', './hook-upkeep.cjs'],
  supported: { 'dynamic-import': false },
  mainFields: ['module', 'main'],
  define: { 'import.meta.url': '__bundleUrl' },
} satisfies BuildOptions;

const bundleUrl = 'const __bundleUrl = require("node:url").pathToFileURL(__filename).href;';

const PAGE_TITLES = {
  index: 'Session Watchdog',
  panel: 'Session Watchdog panel',
  popup: 'Session Watchdog alarm',
  reminder: 'Session Watchdog reminder',
};

fs.rmSync(path.join(root, 'dist'), { recursive: true, force: true });
await Promise.all([
  build({ ...forNode, entryPoints: { cli: 'main/cli/main.ts' }, banner: { js: `#!/usr/bin/env node\n${bundleUrl}` } }),
  // It imports an ES module of Electron's at run time.
  build({ ...forNode, supported: {}, entryPoints: { downloader: 'main/cli/electron/downloader.ts' } }),
  build({
    ...forNode,
    entryPoints: { desktop: 'main/desktop/main.ts', 'hook-upkeep': 'main/setup/hook-upkeep.ts' },
    banner: { js: bundleUrl },
  }),
  build({
    ...forNode,
    entryPoints: { preload: 'main/desktop/preload.ts', hook: 'main/agents/hook/program.ts' },
  }),
  build({ ...forNode, entryPoints: { probe: 'main/probe/main.ts' }, banner: { js: bundleUrl } }),
  build({ ...forNode, alias: {}, entryPoints: { undici: 'undici', prices: '@pydantic/genai-prices' } }),
  build({
    ...common,
    platform: 'node',
    format: 'esm',
    mainFields: ['module', 'main'],
    // They are copied into the user's own folder, where they may want to read them.
    minify: false,
    entryPoints: {
      'pi-extension': 'main/agents/pi/extension.ts',
      'opencode-plugin': 'main/agents/opencode/plugin/main.ts',
    },
    outdir: 'dist',
  }),
  build({
    ...common,
    target: 'chrome146',
    entryPoints: Object.keys(PAGE_TITLES).map((page) => `renderer/${page}.tsx`),
    outdir: 'dist/renderer',
    loader: { '.svg': 'file', '.wav': 'file' },
  }),
]);
const template = fs.readFileSync(path.join(root, 'renderer/page.html'), 'utf8');
for (const [page, title] of Object.entries(PAGE_TITLES)) {
  const html = template.replace('%title%', title).replaceAll('%page%', page);
  fs.writeFileSync(path.join(root, `dist/renderer/${page}.html`), html);
}
await packProbe(root);
fs.writeFileSync(path.join(root, 'dist/config.schema.json'), `${JSON.stringify(settingsJsonSchema(), null, 2)}\n`);
