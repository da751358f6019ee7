import { AGENTS, DEFAULT_AGENT } from '../agents/kinds.ts';
import type { Field, SettingsSection } from '../contract/settings.ts';
import { pathText } from '../storage/written-json.ts';

type Placing = Pick<SettingsSection, 'tab' | 'title'> & { text?: string; isFolded?: boolean; keys: string[] };

const ofEachAgent = (key: string, agents = AGENTS): string[] => agents.map(({ id }) => `agents.${id}.${key}`);

/** Where the window shows each setting. A key may name a whole group. Whatever is not named here is under Advanced. */
export const LAYOUT: Placing[] = [
  { tab: 'Waking me', title: 'When I sleep', keys: ['windowStartHour', 'windowEndHour', 'timeZone'] },
  { tab: 'Waking me', title: 'How to wake me', keys: ['pagers'] },
  { tab: 'Waking me', title: 'Wristband', keys: ['wristband', 'pavlokAfterMinutes'] },
  { tab: 'Waking me', title: 'What wakes me', keys: ['whenIdle', 'whenLimited', 'budgetUsd'] },
  { tab: 'Waking me', title: 'If this computer goes offline', keys: ['heartbeat'] },
  {
    tab: 'Waking me',
    title: 'Waits and repeats',
    isFolded: true,
    keys: ['graceMinutes', 'repageMinutes', 'maxPagesPerIncident'],
  },
  {
    tab: 'What it may do',
    title: 'By itself',
    keys: ['restart.enabled', 'whenRunaway', 'whenAsked', 'whenUnarmed'],
  },
  {
    tab: 'What it may do',
    title: 'Continuing and answering',
    isFolded: true,
    keys: ['nudge.enabled', 'nudge.retryEveryMinutes', 'nudge.patienceMinutes', 'mayAllow'],
  },
  {
    tab: 'What it may do',
    title: 'When work goes wrong',
    isFolded: true,
    keys: ['drift.enabled', 'stuckTools.enabled', 'stuckTools.action'],
  },
  {
    tab: 'What it may do',
    title: 'Asking a model',
    text: 'A judge is a model that settles what the rules cannot. It is sent transcript text, with secrets masked.',
    isFolded: true,
    keys: ['judge'],
  },
  { tab: 'What to watch', title: 'Agents', keys: ofEachAgent('enabled') },
  {
    tab: 'What to watch',
    title: 'Where they keep their sessions',
    text: 'One folder on each line. Empty means the usual ones.',
    isFolded: true,
    keys: [
      'projectsPath',
      ...ofEachAgent(
        'folders',
        AGENTS.filter((agent) => agent !== DEFAULT_AGENT),
      ),
    ],
  },
  {
    tab: 'What to watch',
    title: 'What counts as stopped or finished',
    isFolded: true,
    keys: ['stallMinutes', 'inactivityThresholdMinutes', 'donePhrases'],
  },
  { tab: 'Advanced', title: 'The pavlok program', isFolded: true, keys: ['pavlokExe', 'pavlokLevel', 'pavlokArgs'] },
];

/** A pager shows these and its required keys. The others are folded away. */
export const USUAL_PAGER_KEYS = ['afterMinutes', 'format', 'shocks', 'summaries', 'details', 'answers'];

/** Puts every field in exactly one section. */
export function arrange(fields: Field[]): SettingsSection[] {
  const placed = LAYOUT.map(({ tab, title, text = null, isFolded = false, keys }) => ({
    tab,
    title,
    text,
    isFolded,
    fields: keys.flatMap((key) => find(fields, key)).flatMap((field) => withoutPlaced(field)),
  }));
  const rest = fields.filter((field) => !isPlaced(field));
  const advanced = [
    ...rest.filter(isGroup).map((group) => ({ title: group.title, fields: withoutPlaced(group) })),
    { title: 'Other', fields: rest.filter((field) => !isGroup(field)) },
  ].map((section): SettingsSection => ({ tab: 'Advanced', text: null, isFolded: true, ...section }));
  return [...placed, ...advanced].filter((section) => section.fields.length > 0);
}

function isGroup(field: Field): field is Field & { kind: 'group' } {
  return field.kind === 'group';
}

function isPlaced(field: Field): boolean {
  return LAYOUT.some(({ keys }) => keys.includes(pathText(field.path)));
}

function find(fields: Field[], key: string): Field[] {
  return fields.flatMap((field) =>
    pathText(field.path) === key ? [field] : isGroup(field) ? find(field.fields, key) : [],
  );
}

/** Leaves out of a group the fields that another section names. */
function withoutPlaced(field: Field): Field[] {
  if (!isGroup(field)) return [field];
  return field.fields
    .filter((inner) => !isPlaced(inner))
    .map((inner) => (isGroup(inner) ? { ...inner, fields: withoutPlaced(inner) } : inner))
    .filter((inner) => !isGroup(inner) || inner.fields.length > 0);
}
