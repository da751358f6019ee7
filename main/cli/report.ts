import type { Night } from '../contract.ts';
import { localTime } from '../core/time.ts';
import { readNights } from '../report/history.ts';
import { describeTotals } from '../report/words.ts';
import { ConfigFile } from '../storage/config.ts';
import type { Places } from '../storage/places.ts';
import { printJson, say } from './output.ts';

const PLOT_WIDTH = 60;
const LEGEND = '# working   ! stopped by a fault   z sleeping   . idle or exited   ? unwatched';

export async function report(places: Places, { json }: { json?: boolean }): Promise<void> {
  const nights = await readNights(places.home, Date.now());
  if (json) return printJson({ nights });
  const [last, ...earlier] = nights;
  if (!last) return say('No night has been watched yet.');

  const { timeZone } = new ConfigFile(places).read().settings;
  const format = (utc: string, pattern: string): string => localTime(Date.parse(utc), timeZone).toFormat(pattern);
  const heading = (night: Night): string =>
    `${format(night.startedUtc, 'ccc d LLL HH:mm')} to ${night.ending ? format(night.endedUtc, 'HH:mm') : 'now'}  ${night.name}. ${describeTotals(night)}`;

  say(heading(last), ...last.explanation);
  if (last.lanes.length > 0)
    say('', ...last.lanes.map((lane) => `  |${plot(last, lane)}| ${lane.folder}`), `  ${LEGEND}`);
  say('', ...last.story.map(({ utc, text }) => `  ${format(utc, 'HH:mm')}  ${text}`));
  if (earlier.length > 0) say('', 'Earlier nights:', ...earlier.map((night) => `  ${heading(night)}`));
}

function plot({ startedUtc, endedUtc, gaps }: Night, lane: Night['lanes'][number]): string {
  const [start, end] = [Date.parse(startedUtc), Date.parse(endedUtc)];
  const letters: Record<string, string> = { working: '#', sleeping: 'z', idle: '.', exited: '.' };
  return Array.from({ length: PLOT_WIDTH }, (_, column) => {
    const time = start + ((column + 0.5) / PLOT_WIDTH) * (end - start);
    const holds = (span: Night['gaps'][number]): boolean =>
      Date.parse(span.fromUtc) <= time && time < Date.parse(span.toUtc);
    const state = lane.spans.find(holds)?.state;
    return gaps.some(holds) ? '?' : state ? (letters[state] ?? '!') : ' ';
  }).join('');
}
