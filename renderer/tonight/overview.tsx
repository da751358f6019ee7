import type { ComponentChildren, JSX } from 'preact';
import attention from '../../assets/tray/attention.svg';
import broken from '../../assets/tray/broken.svg';
import disarmed from '../../assets/tray/disarmed.svg';
import incident from '../../assets/tray/incident.svg';
import waiting from '../../assets/tray/waiting.svg';
import watching from '../../assets/tray/watching.svg';
import type { View } from '../../main/contract/view.ts';
import { Counts } from '../glance.tsx';

const ICONS = { attention, broken, disarmed, incident, waiting, watching };

/** The tray's icon, the counts, and whether anyone would be woken. */
export function Overview({ view, children }: { view: View; children?: ComponentChildren }): JSX.Element {
  const { condition, mission, plan } = view.snapshot;
  const notes = [
    plan && `${plan.done} of ${plan.total} ticked`,
    view.pagingLine ?? 'Nobody will be woken until you arm',
  ];
  return (
    <div class="row hero">
      <img src={ICONS[condition]} alt={view.headline} title={view.headline} width={36} height={36} />
      <div>
        <p class="lead" role="status">
          <Counts labels={view.countLabels} />
        </p>
        <div class="armed-for">
          <h1 class="clipped">{mission?.name ?? 'Not armed'}</h1>
          <span>{notes.filter(Boolean).join(' · ')}</span>
        </div>
      </div>
      {children && <div class="row">{children}</div>}
    </div>
  );
}
