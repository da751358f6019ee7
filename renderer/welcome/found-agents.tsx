import type { JSX } from 'preact';
import type { Introduction } from '../../main/contract/settings.ts';
import { AgentMark } from '../glance.tsx';

/** The agents on this computer or, where none has run yet, those that will be found. */
export function FoundAgents({ agents, unreadable }: Introduction): JSX.Element {
  const found = agents.filter(({ isFound }) => isFound);
  return (
    <section class="stack found-agents" aria-label="Agents">
      <p class="quiet">
        {found.length > 0 ? 'Found on this computer' : 'No agent has run here yet. These are found when they do.'}
      </p>
      <ul class={found.length > 0 ? 'row' : 'row awaited'}>
        {(found.length > 0 ? found : agents).map(({ id, name }) => (
          <li key={id}>
            <span aria-hidden="true">
              <AgentMark agent={id} agentName={name} />
            </span>
            {name}
          </li>
        ))}
      </ul>
      {unreadable && <p class="caution">{unreadable}</p>}
    </section>
  );
}
