import { capitalized, plainLine } from '../base/text.ts';
import { type RunView, runsWithoutFault } from '../contract/snapshot.ts';
import type { View } from '../contract/view.ts';
import { faultLineText } from '../core/faults/lines.ts';
import { countsText } from '../core/runs/standing.ts';
import { inOrder } from '../views/rows.ts';

const MOST_FAULTS = 8;
const MOST_RUNS = 12;
const WIDTH = 76;

/** The tray's tooltip, and the head of its menu, in blocks: the counts and the faults, the night, and the other runs. */
export function trayBlocks({ snapshot, headline, pagingLine }: View): string[][] {
  const { counts, faultLines, mission, problems, runs } = snapshot;
  const faults = faultLines.map((line) => `${line.acknowledged ? 'Acknowledged: ' : ''}${faultLineText(line)}`);
  const night = [mission ? `${headline}: ${plainLine(mission.name, 48)}` : headline, pagingLine, problems[0]];
  return [
    // A fault's line is cut later than the others, as its names come last.
    [countsText(counts), ...atMost(MOST_FAULTS, faults)].map((line) => plainLine(line, 2 * WIDTH)),
    night.flatMap((line) => (line ? plainLine(line, WIDTH) : [])),
    atMost(MOST_RUNS, runsWithoutFault(inOrder(runs), snapshot.faults).map(runLine)),
  ];
}

function runLine({ shortName, standing, description }: RunView): string {
  // Naming each tool would replace the menu under the pointer.
  const what = standing === 'working' ? 'working' : plainLine(description, WIDTH);
  return `${capitalized(what)} · ${shortName}`;
}

function atMost(most: number, lines: string[]): string[] {
  return lines.length > most ? [...lines.slice(0, most), `and ${lines.length - most} more`] : lines;
}
