import type { JSX } from 'preact';
import type { Night } from '../../main/contract/night.ts';
import type { View } from '../../main/contract/view.ts';
import { dayText, minutesText, nightsText, plural, timeText } from '../format.ts';

interface Props {
  /** Newest first. */
  nights: Night[];
  chosen: Night;
  view: View;
  onChoose(night: Night): void;
}

/** A bar for each arming, of the time worked and lost, with a dot if it paged. The bars are radio buttons, so the arrow keys move along them. */
export function NightPicker({ nights, chosen, view, onChoose }: Props): JSX.Element {
  const longest = Math.max(1, ...nights.map(({ workedMinutes, lostMinutes }) => workedMinutes + lostMinutes));
  const height = (minutes: number) => ({ height: `${(minutes / longest) * 100}%` });
  const starts = nights.map(({ startedUtc }) => startedUtc);
  return (
    <div class="night-picker">
      <div role="radiogroup" aria-label="Night">
        {nights.toReversed().map((night) => {
          const { startedUtc, name, workedMinutes, lostMinutes, pages } = night;
          const totals = `${minutesText(workedMinutes)} worked, ${minutesText(lostMinutes)} lost, ${pages} ${plural(pages, 'page')}`;
          const label = `${dayText(startedUtc, view)}, ${timeText(startedUtc, view)}, ${name}: ${totals}`;
          return (
            <label key={startedUtc} title={label}>
              <input
                type="radio"
                name="night"
                aria-label={label}
                checked={night === chosen}
                onChange={() => onChoose(night)}
              />
              {pages > 0 && <b />}
              <i class="bad" style={height(lostMinutes)} />
              <i class="good" style={height(workedMinutes)} />
            </label>
          );
        })}
      </div>
      <small>{nightsText(starts, view)}</small>
    </div>
  );
}
