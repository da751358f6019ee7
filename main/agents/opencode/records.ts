import { parseJson } from '../../system/http.ts';
import type { Header, ParsedRecord, Parser } from '../agent.ts';
import { asObject, asObjects, asText, asTime } from '../json.ts';
import { LOGGED } from './log.ts';
import { type RecordFields, Steps } from './steps.ts';

const BOOKKEEPING = /^(session\.(created|updated|deleted)|message\.(part\.)?removed)\.1$/;
const PLACEHOLDER_TITLE = /^(New|Child) session - \d{4}-/;

export function createParser(header: Header): Parser {
  const { directory, title, permission } = asObject(header());
  const steps = new Steps(deniesQuestions(permission));
  let known = { cwd: asText(directory), title: titleIn(title) };

  return (value) => {
    const { type, data } = asObject(value);
    if (typeof type !== 'string' || !data) return null;
    const { info, part, time, permission } = asObject(data);
    const { created, updated, completed } = asObject(asObject(info).time);
    const at = asTime(time ?? completed ?? updated ?? created);
    const record = (fields: RecordFields): ParsedRecord => ({
      at,
      events: [],
      dialog: steps.dialog,
      ...known,
      ...fields,
    });

    if (type === 'message.updated.1') return record(steps.message(asObject(info), at ?? 0));
    if (type === 'message.part.updated.1') return record(steps.part(asObject(part), at ?? 0));
    if (type === LOGGED.retry) return steps.isUnansweredAt(at ?? 0) ? record({ events: [{ type: 'retry' }] }) : null;
    if (type === LOGGED.request) {
      const id = steps.request(String(permission), at ?? 0);
      return id === null ? null : record({ events: [{ type: 'call-started', id }] });
    }
    if (type === 'session.updated.1') known = { ...known, title: titleIn(asObject(info).title) };
    return record({ isUnknown: !BOOKKEEPING.test(type) });
  };
}

function titleIn(title: unknown): string | null {
  return PLACEHOLDER_TITLE.test(String(title)) ? null : asText(title);
}

/** `opencode run` makes its sessions so, as nobody is there to answer. */
function deniesQuestions(rules: unknown): boolean {
  const list = asObjects(parseJson(String(rules)));
  return list.some(({ permission, action }) => permission === 'question' && action === 'deny');
}
