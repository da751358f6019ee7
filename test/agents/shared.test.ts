import { expect, it } from 'vitest';
import { causeInText } from '../../main/agents/errors.ts';
import { runsPlainCommand } from '../../main/agents/shell.ts';
import { darwin } from '../../main/system/platform/darwin.ts';

it.each([
  ['server', 'mock API error (502): <html>Bad Gateway</html>'],
  ['server', '503 {"message":"upstream connect error"}'],
  ['overloaded', '529 {"type":"error","error":{"type":"overloaded_error"}}'],
  ['rate_limit', '429 {"message":"Rate limit reached. Add a payment method at /account/billing."}'],
  ['rate_limit', 'Throttling error: Too many tokens, please wait'],
  ['billing', '400 {"message":"Your credit balance is too low"}'],
  ['billing', '402 This request requires more credits'],
  ['billing', `400 {"message":"You're out of extra usage."}`],
  ['server', '{"type":"error","error":{"type":"api_error"}}'],
  ['too_long', "400 This model's maximum prompt length is 131072"],
  ['unknown', 'mock API error (400): {"message":"Unknown parameter"}'],
  ['auth', 'No API key for provider: anthropic'],
  ['too_long', '400 {"message":"prompt is too long: 213462 tokens > 200000 maximum"}'],
  ['too_long', "This model's maximum context length is 128000 tokens"],
  ['network', 'terminated: other side closed'],
  ['network', 'Connection error.: connect ECONNREFUSED 127.0.0.1:443'],
  ['refused', 'Provider finish_reason: content_filter'],
  ['unknown', '400 {"message":"messages.12: unexpected role"}'],
])('the cause is %s: %s', (cause, text) => {
  expect(causeInText(text)).toBe(cause);
});

it.each([
  [true, '/bin/bash -lc make && make test', 'make && make test'],
  [true, 'codex-linux-sandbox --command-cwd /shop -- /bin/bash -lc ./migrate.sh', './migrate.sh'],
  [true, '/bin/sh ./migrate.sh --all now', "./migrate.sh --all 'now'"],
  [true, 'sleep 300', 'sleep 300'],
  [false, 'npm test', 'test'],
  [false, '/bin/bash -lc make && make test', 'make test'],
  [false, 'sleep 3000', 'sleep 300'],
  [false, 'echo', 'echo "'],
])('%s: `%s` runs `%s`', (runs, commandLine, command) => {
  expect(runsPlainCommand(commandLine, command)).toBe(runs);
});

it("macOS reads a process's folder and files from lsof, and says nothing of one that it does not list", async () => {
  const stdout = 'p12\nfcwd\nn/Users/me/my shop\nftxt\nn/bin/codex\nf7\nn/Users/me/a.jsonl\np123\nfcwd\nn/\n';
  const run = async () => ({ ended: 'exit', code: 1, stdout, stderr: '' });
  expect(await darwin.inspectProcesses([{ pid: 12 }, { pid: 1 }], run)).toEqual([
    { pid: 12, cwd: '/Users/me/my shop', openFiles: ['/Users/me/a.jsonl'] },
    { pid: 1, cwd: null, openFiles: null },
  ]);
});
