// The least that a watcher can do: follow the files that it is given, and parse each new line.
const fs = require('node:fs');

for (const path of process.argv.slice(2)) {
  const file = fs.openSync(path, 'r');
  let offset = fs.fstatSync(file).size;
  fs.watch(path, () => {
    const bytes = Buffer.alloc(fs.fstatSync(file).size - offset);
    offset += fs.readSync(file, bytes, 0, bytes.length, offset);
    for (const line of bytes.toString().split('\n')) if (line) JSON.parse(line);
  });
}
console.log('Watching');
