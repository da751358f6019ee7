import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { claude } from '../../main/agents/claude/agent.ts';
import { createParser } from '../../main/agents/claude/records.ts';
import { resetTimeIn } from '../../main/agents/limit-reset.ts';
import { findPlainDrift } from '../../main/core/judging/drift-rules.ts';
import { readConversation } from '../../main/sources/files/conversation.ts';
import { Home } from '../support/home.ts';
import { apiError } from '../support/records.ts';
import { SHARED } from '../support/shared.ts';

const RECORDINGS = path.join(SHARED, 'recordings');
const { lay } = await import(path.join(RECORDINGS, 'lay.mjs'));
const names = fs.readdirSync(RECORDINGS).filter((name) => fs.existsSync(path.join(RECORDINGS, name, 'truth.json')));

describe.each(names)('the recording %s', (name) => {
  const truth = JSON.parse(fs.readFileSync(path.join(RECORDINGS, name, 'truth.json'), 'utf8'));

  function laid(ageMinutes) {
    const home = new Home().configure().arm(ageMinutes + 10);
    home.children.push(
      ...lay(path.join(RECORDINGS, name), home.root, ageMinutes).clients.map((client) => client.ref() ?? client),
    );
    return { home, pages: home.program('pavlok') };
  }

  it(`is ${truth.states.join(' or ')}`, async () => {
    const { sessions, problems } = await laid(0).home.json('status');
    const { state, cause } = sessions.find(({ id }) => id === truth.sessionId);
    expect(truth.states).toContain(state);
    expect([cause, problems]).toEqual([truth.cause, []]);
  });

  it(`pages after ${truth.quietAtMinutes ?? 0} and by ${truth.pagesByMinutes} minutes`, async () => {
    const [quiet, due] = [laid(truth.quietAtMinutes ?? 0), laid(truth.pagesByMinutes)];
    const outcomes = await Promise.all([quiet, due].map(async ({ home }) => (await home.json('check')).outcome));
    expect([outcomes, quiet.pages().length, due.pages().length]).toEqual([['healthy', 'paged'], 0, 1]);
  });
});

describe('public transcripts, a minute after their last record', () => {
  const PUBLIC = path.join(SHARED, 'public-transcripts');
  // Model-labelled. Escape and permission prompts leave no trace in these clients, so those turns look open.
  const EXPECTED = {
    'api-error-429-retries': 'retrying',
    'api-error-terminal': 'failed',
    'background-process': 'idle',
    'background-subagent': 'working',
    compaction: 'idle',
    'esc-interrupt': 'working',
    'permission-prompt': 'working',
    'plan-approval': 'working',
    'turn-end-2.1.235': 'idle',
    '326189cf-5676-4237-8cde-1ce80aae4a9f': 'idle',
    '4e27c414-a885-46a0-b5c8-d58e1417377d': 'idle',
    'agent-388fb764': 'idle',
  };
  const ISO_TIME = /(?<="timestamp": ?")[^"]+/g;

  it.each(fs.readdirSync(PUBLIC, { recursive: true }).filter((file) => file.endsWith('.jsonl')))('%s', async (file) => {
    const text = fs.readFileSync(path.join(PUBLIC, file), 'utf8');
    const shift = Date.now() - 60_000 - Math.max(...(text.match(ISO_TIME) ?? []).map(Date.parse));
    const home = new Home();
    home.write(
      `.claude/projects/-p/${path.basename(file)}`,
      text.replace(ISO_TIME, (time) => new Date(Date.parse(time) + shift).toISOString()),
    );
    const { sessions, problems } = await home.json('status');
    const state = EXPECTED[path.basename(file, '.jsonl')];
    expect(state, 'its entry in EXPECTED').toBeDefined();
    expect([sessions.map((session) => session.state), problems]).toEqual([[state], []]);
  });
});

const [, ...limits] = fs.readFileSync(path.join(SHARED, 'limit-messages.tsv'), 'utf8').trim().split('\n');

it.each(limits.map((row) => row.split('\t')))('the limit message "%s"', (text, written, reset) => {
  expect(createParser()(apiError(Date.parse(written), text, {})).events[0].failure.limit).not.toBeNull();
  expect(resetTimeIn(text, Date.parse(written), 'America/Chicago')).toBe(Date.parse(reset) || null);
});

it('the drift rules stay quiet on every recorded and public transcript', async () => {
  const files = fs
    .readdirSync(SHARED, { recursive: true })
    .filter((file) => file.endsWith('.jsonl') && !file.endsWith('hooks.jsonl'));
  const conversations = await Promise.all(files.map((file) => readConversation(path.join(SHARED, file), claude, 200)));
  expect(conversations.flatMap(({ turns }) => turns).length).toBeGreaterThan(100);
  expect(conversations.flatMap(({ turns }) => findPlainDrift(turns, 200))).toEqual([]);
});
