import { engines } from '../../../package.json';
import { maskSecrets } from '../../base/masking.ts';
import { plainLine } from '../../base/text.ts';

const NODE = `Node ${engines.node.replace('>=', '')} or later`;
const OR_PATH = 'If it is there but not on the PATH, as with nvm, give its path as the host\'s "node"';

/** Why a link fails, and the cure. A page holds only these words, never the other machine's. */
export const TROUBLES = {
  unreachable: {
    text: 'it cannot be reached',
    cure: 'Check that it is on, and that its name and the network are right.',
  },
  silent: { text: 'it does not answer', cure: 'Check that it is on, and that none of its disks hangs.' },
  ended: { text: 'the link was closed', cure: 'Check that it is running, and that its command works in a terminal.' },
  login: {
    text: 'it wants a password, or refuses the key',
    cure: 'Give it your key with ssh-copy-id, and load a key that has a passphrase with ssh-add.',
  },
  'unknown-key': { text: 'its host key is not known', cure: 'Connect once with ssh, and check the key that it shows.' },
  'changed-key': {
    text: 'its host key has changed',
    cure: 'Find out why. If it was set up anew, remove the old key with ssh-keygen -R, and connect once with ssh.',
  },
  'no-program': {
    text: 'the program that reaches it cannot be started',
    cure: 'Install that here, or give its full path.',
  },
  'no-node': { text: 'it has no Node', cure: `Install ${NODE} there. ${OR_PATH}.` },
  'old-node': { text: 'its Node is too old', cure: `Install ${NODE} there. ${OR_PATH}.` },
  garbage: {
    text: "it sends what is not the probe's",
    cure: "Check that its command runs a program with stdin and stdout, and that its shell's start-up files print nothing.",
  },
};

type Trouble = keyof typeof TROUBLES;

/** What ssh, a shell or a container's tool says as it gives up. The first that fits counts. */
const SIGNS: [Trouble, RegExp][] = [
  ['changed-key', /HOST IDENTIFICATION HAS CHANGED|host key for .* has changed/i],
  ['unknown-key', /Host key verification failed/],
  ['login', /Permission denied \(|Too many authentication failures/],
  ['old-node', /bad option: --import/],
  [
    'no-node',
    /\bnode(js)?\d*\b.{0,40}(not found|no such file|permission denied|not recognized)|(not found|unknown command):? \S*node(js)?\d*\b/i,
  ],
  ['unreachable', /^ssh: |timed out|not responding|No route to host/im],
];

export class LinkError extends Error {
  constructor(
    readonly trouble: Trouble,
    detail = '',
  ) {
    super(detail ? `${TROUBLES[trouble].text} (${detail})` : TROUBLES[trouble].text);
  }

  /** Only a person can mend it, and a server may ban whoever keeps trying. */
  get needsPerson(): boolean {
    return this.trouble === 'login' || this.trouble.endsWith('-key');
  }
}

/** Why a link's program has exited, from the end of what it printed. */
export function errorOfExit(stderr: string): LinkError {
  const [trouble = 'ended'] = SIGNS.find(([, sign]) => sign.test(stderr)) ?? [];
  // An old Node quotes the whole loader.
  if (trouble === 'old-node') return new LinkError(trouble);
  return new LinkError(trouble, plainLine(maskSecrets(stderr.trim().split('\n').at(-1) ?? '')));
}
