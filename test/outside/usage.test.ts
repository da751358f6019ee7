import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { costOf } from '../../main/report/prices.ts';
import { UsageLedger } from '../../main/report/usage-ledger.ts';
import { Home } from '../support/home.ts';
import { filesOnly } from '../support/ledger-sources.ts';
import { SHARED } from '../support/shared.ts';

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Each recorded transcript, with its records and what the ledger makes of it. */
async function counted(folder, pattern, agent) {
  const names = fs.readdirSync(path.join(SHARED, folder), { recursive: true }).filter((name) => pattern.test(name));
  const [usage, all] = [new UsageLedger(filesOnly()), []];
  for (const name of names) {
    const [file, ledger] = [path.join(SHARED, folder, name), { runs: {}, replies: {} }];
    const period = { from: 0, to: Infinity, turnsEndBy: Infinity };
    await usage.count(ledger, [{ lane: 'run', files: { [file]: agent } }], period);
    const records = fs.readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);
    all.push({ name, records, tokens: ledger.runs.run.tokens ?? 0, ...costOf(ledger.runs.run, []) });
  }
  expect(all.length).toBeGreaterThan(20);
  return all;
}

it("Claude's cost is within that of its own closing record", async () => {
  const closed = (await counted('recordings', /projects[\\/][^\\/]+[\\/][^\\/]+\.jsonl$/, 'claude')).filter(
    ({ records }) => records.at(-1).totalCostUSD > 0,
  );
  expect(closed.length).toBeGreaterThan(2);
  for (const { name, records, usd } of closed) {
    // The client also pays for titles, which no record shows.
    expect(usd, name).toBeGreaterThan(0);
    expect(usd, name).toBeLessThanOrEqual(records.at(-1).totalCostUSD + 1e-9);
  }
});

it("Codex's tokens are its own total", async () => {
  for (const { name, records, tokens } of await counted('agents/recordings', /rollout-.*\.jsonl$/, 'codex')) {
    const last = records.findLast(({ type }) => type === 'token_usage_record');
    expect(tokens, name).toBe(last?.payload.thread_token_usage.total_tokens ?? 0);
  }
});

it("pi's tokens and cost are the sums of its own totals", async () => {
  for (const { name, records, tokens, usd } of await counted('agents/recordings', /\.pi.*sessions.*\.jsonl$/, 'pi')) {
    const usages = records.flatMap((entry) => entry.usage ?? entry.message?.usage ?? []);
    expect(tokens, name).toBe(sum(usages.map(({ totalTokens }) => totalTokens)));
    expect(usd, name).toBeCloseTo(sum(usages.map(({ cost }) => cost.total)), 8);
  }
});

it.each([
  ['codex-17-exec-ok', 'codex', 'codex resume'],
  ['pi-17-print-ok', 'pi', 'pi --session'],
])('the report tells of %s', async (name, agent, resume) => {
  const folder = path.join(SHARED, 'agents/recordings');
  const { lay } = await import(path.join(folder, 'lay.mjs'));
  const home = new Home().configure().arm(10);
  const { clients, env } = await lay(path.join(folder, name), home.root, 1);
  home.children.push(...clients);
  const { sessionId } = JSON.parse(fs.readFileSync(path.join(folder, name, 'truth.json'), 'utf8'));
  const { out } = await home.start(['report', '--json'], { env }).ended;
  expect(JSON.parse(out).nights[0].runs).toMatchObject([
    {
      agent,
      ending: 'finished',
      lastWords: 'Done.',
      tokens: 2480,
      resumeCommand: `cd ${home.path('shop')} && ${resume} ${sessionId}`,
    },
  ]);
});
