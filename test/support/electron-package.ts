import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { onTestFinished } from 'vitest';
import { ROOT } from './home.ts';

/** A zip that holds one executable file, uncompressed. */
function zipOf(name, content) {
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const halves = (...values) => Buffer.from(Uint16Array.from(values).buffer);
  const about = [
    halves(20, 0, 0, 0, 33),
    words(crc32(content), content.length, content.length),
    halves(name.length, 0),
  ];
  const entry = Buffer.concat([words(0x04034b50), ...about, Buffer.from(name), content]);
  const mode = 0o100755 << 16;
  const index = Buffer.concat([
    words(0x02014b50),
    halves(0x314),
    ...about,
    halves(0, 0, 0),
    words(mode, 0),
    Buffer.from(name),
  ]);
  return Buffer.concat([
    entry,
    index,
    words(0x06054b50),
    halves(0, 0, 1, 1),
    words(index.length, entry.length),
    halves(0),
  ]);
}

/** A release of 0.2 MB, whose Electron only prints its arguments. */
export const RELEASE = zipOf('electron', Buffer.from('#!/bin/sh\necho "electron $*"\n#'.padEnd(200_000, '-')));

/** Our bundles beside the real `electron` package, which has not downloaded its binary and expects `RELEASE`. */
export function installWithoutBinary(home) {
  const folder = home.path('app/node_modules/electron');
  fs.cpSync(path.join(ROOT, 'dist'), home.path('app/dist'), { recursive: true });
  for (const name of ['index.js', 'install.js', 'package.json']) {
    fs.cpSync(path.join(ROOT, 'node_modules/electron', name), path.join(folder, name));
  }
  for (const scope of ['@electron', '@electron-internal']) {
    fs.symlinkSync(path.join(ROOT, 'node_modules', scope), home.path('app/node_modules', scope));
  }
  const { version } = JSON.parse(home.read(path.join(folder, 'package.json')));
  const checksum = createHash('sha256').update(RELEASE).digest('hex');
  home.write(path.join(folder, 'checksums.json'), { [`electron-v${version}-linux-${process.arch}.zip`]: checksum });
  return { module: path.join(folder, 'index.js'), dist: home.path('app/dist') };
}

/** A mirror of Electron's releases. `answer` gets the raw response, so that it can be slow or break off. */
export async function mirror(answer) {
  const asked = [];
  const server = http.createServer((request, response) => {
    asked.push(request.url);
    answer(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}/`, asked, server, close };
}
