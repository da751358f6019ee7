import { describe, expect, it } from 'vitest';
import { utcText } from '../../../main/base/time.ts';
import { droppedProjects, planMission, watchesEverything } from '../../../main/core/model/mission-plan.ts';
import { comingPagingHours, nextTimeOfDay } from '../../../main/core/model/paging-hours.ts';

const policy = (windowStartHour, windowEndHour, timeZone = 'UTC') => ({ windowStartHour, windowEndHour, timeZone });

describe('the watch window', () => {
  it.each([
    ['holds its start', policy(0, 8), '2026-06-11T00:00Z', '2026-06-11T00:00Z', '2026-06-11T08:00Z'],
    ['excludes its end', policy(0, 8), '2026-06-11T08:00Z', '2026-06-12T00:00Z', '2026-06-12T08:00Z'],
    ['crosses midnight, seen before it', policy(22, 6), '2026-06-10T23:00Z', '2026-06-10T22:00Z', '2026-06-11T06:00Z'],
    ['crosses midnight, seen after it', policy(22, 6), '2026-06-11T05:59Z', '2026-06-10T22:00Z', '2026-06-11T06:00Z'],
    ['may end at 24', policy(20, 24), '2026-06-10T21:00Z', '2026-06-10T20:00Z', '2026-06-11T00:00Z'],
    [
      'is in its own zone',
      policy(0, 8, 'America/Chicago'),
      '2026-06-11T00:00Z',
      '2026-06-11T05:00Z',
      '2026-06-11T13:00Z',
    ],
    [
      'is shorter in spring',
      policy(0, 8, 'Europe/Berlin'),
      '2026-03-28T20:00Z',
      '2026-03-28T23:00Z',
      '2026-03-29T06:00Z',
    ],
    [
      'is longer in autumn',
      policy(0, 8, 'Europe/Berlin'),
      '2026-10-24T20:00Z',
      '2026-10-24T22:00Z',
      '2026-10-25T07:00Z',
    ],
  ])('%s', (_, window, now, start, end) => {
    expect(comingPagingHours(window, Date.parse(now))).toEqual({ start: Date.parse(start), end: Date.parse(end) });
  });

  it('is all day when its hours are equal', () => {
    expect(comingPagingHours(policy(7, 7), 0)).toBeNull();
    expect(comingPagingHours(policy(0, 24), 0)).toBeNull();
  });

  it('finds the next 07:30', () => {
    expect(utcText(nextTimeOfDay(7, 30, 'Europe/Berlin', Date.parse('2026-06-10T20:00Z')))).toBe(
      '2026-06-11T05:30:00.000Z',
    );
  });
});

describe('planning a mission', () => {
  const plan = (now, request = {}, current = null) => planMission(request, current, policy(0, 8), Date.parse(now));

  it('lasts ten hours, or to the end of the coming window if that is later', () => {
    expect(plan('2026-06-10T23:00Z').expiresAt).toBe(Date.parse('2026-06-11T09:00Z'));
    expect(plan('2026-06-10T18:00Z').expiresAt).toBe(Date.parse('2026-06-11T08:00Z'));
  });

  it('keeps its start, name and options when armed again', () => {
    const first = plan('2026-06-10T22:00Z', { name: 'Board', watchNow: true, projects: ['/shop'] });
    expect(plan('2026-06-11T02:00Z', {}, first)).toEqual({ ...first, expiresAt: Date.parse('2026-06-11T12:00Z') });
  });

  it.each([
    [{ projects: ['/shop'] }, ['/blog', '/shop'], ['/shop', '/blog']],
    [{ projects: ['/shop'] }, undefined, ['/shop']],
    [{ sessions: ['a1'] }, ['/blog'], ['/blog']],
  ])('only widens %j when adding %j', (scope, projects, expected) => {
    const first = plan('2026-06-10T22:00Z', { hours: 40, ...scope });
    const added = plan('2026-06-10T23:00Z', { adds: true, hours: 1, projects }, first);
    expect(added).toEqual({ ...first, projects: expected });
  });

  it('goes on watching every folder when projects are added, until one replaces them', () => {
    const arm = (current, project, adds) => plan('2026-06-10T23:00Z', { adds, projects: [project] }, current);
    const added = arm(arm(plan('2026-06-10T22:00Z'), '/shop', true), '/blog', true);
    expect([added.projects, watchesEverything(added)]).toEqual([['/shop', '/blog'], true]);
    const replaced = arm(added, '/blog', false);
    expect([watchesEverything(replaced), droppedProjects(added, replaced)]).toEqual([false, ['any other folder']]);
  });

  it('is shortened only on request', () => {
    const long = plan('2026-06-10T22:00Z', { hours: 40 });
    expect(plan('2026-06-10T23:00Z', {}, long).expiresAt).toBe(long.expiresAt);
    expect(plan('2026-06-10T23:00Z', { hours: 1 }, long).expiresAt).toBe(Date.parse('2026-06-11T00:00Z'));
  });
});
