import { once } from 'node:events';
import http from 'node:http';
import { onTestFinished } from 'vitest';

// Loopback stand-ins that refuse whatever the real service's documentation says it refuses.

export const TOKEN = 'tk_s3cr3t0123456789abcdef';

/** `handle` gets `{ method, path, query, headers, text, json, form }` and returns `[status, body, headers]`, or null to hang. */
export async function serve(handle) {
  const requests = [];
  const server = http.createServer(async (incoming, outgoing) => {
    const text = Buffer.concat(await incoming.toArray()).toString();
    const { pathname: path, searchParams: query } = new URL(incoming.url, 'http://stand-in');
    const type = incoming.headers['content-type'] ?? '';
    const json = type.includes('json') ? JSON.parse(text) : undefined;
    const form = type.includes('urlencoded') ? Object.fromEntries(new URLSearchParams(text)) : undefined;
    const request = { method: incoming.method, path, query, headers: incoming.headers, text, json, form };
    requests.push(request);
    const answer = await handle(request);
    if (!answer) return;
    const [status, body = '', headers = {}] = answer;
    outgoing.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

const within = (text, most) => typeof text === 'string' && text.length > 0 && [...text].length <= most;

export async function ntfyServer({ token, knowsSequences = true } = {}) {
  const messages = [];
  const pending = new Map();
  const refuse = (code, error) => [Math.floor(code / 100), { code, http: Math.floor(code / 100), error }];
  const service = await serve(({ method, path, query, headers, text, json }) => {
    if (token && headers.authorization !== `Bearer ${token}`) return refuse(40101, 'unauthorized');
    const [, topic, rest] = path.split('/');
    if (method === 'DELETE') return [200, { deleted: pending.delete(rest) }];
    if (method === 'GET') {
      if (rest !== 'json' || query.get('poll') !== '1') return null;
      const since = Number(query.get('since')) || 0;
      const found = messages.filter((message) => message.topic === topic && message.time >= since);
      return [200, [{ event: 'open' }, ...found].map((line) => JSON.stringify(line)).join('\n')];
    }
    // JSON sent to a topic's address is taken for the message's text.
    const { sequence_id, ...fields } = topic ? { topic, message: text } : json;
    if (!/^[\w-]{1,64}$/.test(fields.topic)) return refuse(40009, 'invalid topic');
    if (Buffer.byteLength(text) > 8192 || Buffer.byteLength(fields.message) > 4096) return refuse(41303, 'too large');
    if (![undefined, 1, 2, 3, 4, 5].includes(fields.priority)) return refuse(40007, 'invalid priority');
    if (fields.actions?.length > 3 || fields.actions?.some(({ label, url }) => !label || !url))
      return refuse(40018, 'invalid actions');
    const delay = fields.delay && Number(/^(\d+)s$/.exec(fields.delay)?.[1]);
    if (fields.delay && !(delay >= 10 && delay <= 3 * 86_400)) return refuse(40005, 'invalid delay');
    const message = { id: `m${messages.length}`, event: 'message', time: Math.floor(Date.now() / 1000), ...fields };
    if (delay) pending.set(knowsSequences ? sequence_id : pending.size, message);
    else messages.push(message);
    return [200, knowsSequences ? { ...message, sequence_id } : message];
  });
  const pages = () => messages.filter(({ priority }) => priority === 5);
  async function press(message = pages().at(-1)) {
    const [{ url, method, body, headers }] = message.actions;
    await fetch(url, { method, body, headers });
  }
  return { ...service, messages, pending, pages, press, texts: () => pages().map(({ message }) => message) };
}

export async function pushoverServer() {
  const messages = [];
  const refuse = (error) => [400, { status: 0, errors: [error] }];
  const service = await serve(({ method, path, query, form }) => {
    if ((form?.token ?? query.get('token')) !== TOKEN) return refuse('application token is invalid');
    const [, receipt, cancel] = /^\/1\/receipts\/r(\d+)(\/cancel)?\.json$/.exec(path) ?? [];
    if (receipt && cancel && method === 'POST')
      return [200, { status: Object.assign(messages[receipt], { cancelled: 1 }).cancelled }];
    if (receipt && method === 'GET') return [200, { status: 1, acknowledged: messages[receipt].acknowledged ?? 0 }];
    if (path !== '/1/messages.json' || !form.user || !within(form.message, 1024) || !within(form.title, 250))
      return refuse('invalid');
    const isEmergency = form.priority === '2';
    if (isEmergency && !(form.retry >= 30 && form.expire <= 10_800)) return refuse('retry and expire are required');
    messages.push(form);
    return [200, { status: 1, request: 'q', ...(isEmergency && { receipt: `r${messages.length - 1}` }) }];
  });
  const pages = () => messages.filter(({ priority }) => priority === '2');
  const press = (message = pages().at(-1)) => Object.assign(message, { acknowledged: 1 });
  return { ...service, messages, pages, press, texts: () => pages().map(({ message }) => message) };
}

export async function telegramServer() {
  const messages = [];
  let updates = [];
  let presses = 0;
  const refuse = (code, description) => [code, { ok: false, error_code: code, description }];
  const service = await serve(({ path, json }) => {
    const [, bot, method] = path.split('/');
    if (bot !== `bot${TOKEN}`) return refuse(401, 'Unauthorized');
    if (method === 'answerCallbackQuery')
      return json.callback_query_id ? [200, { ok: true, result: true }] : refuse(400, 'Bad Request');
    if (method === 'getUpdates') {
      updates = updates.filter(({ update_id }) => update_id >= (json.offset ?? 0));
      return [200, { ok: true, result: updates.slice(0, 100) }];
    }
    const data = json.reply_markup?.inline_keyboard[0][0].callback_data ?? 'none';
    if (!json.chat_id || !within(json.text, 4096) || json.parse_mode || Buffer.byteLength(data) > 64)
      return refuse(400, 'Bad Request');
    return [200, { ok: true, result: { message_id: messages.push(json) } }];
  });
  const pages = () => messages.filter((message) => message.reply_markup);
  function press(message = pages().at(-1)) {
    updates.push({
      update_id: ++presses,
      callback_query: { id: `c${presses}`, data: message.reply_markup.inline_keyboard[0][0].callback_data },
    });
  }
  return { ...service, messages, pages, press, texts: () => pages().map(({ text }) => text) };
}

export async function pavlokServer(interfere = () => undefined) {
  const stimuli = [];
  const service = await serve(({ path, headers, json }) => {
    if (headers.authorization !== `Bearer ${TOKEN}`) return [401, { errors: ['bad token'] }];
    const { stimulusType: type, stimulusValue: value } = json.stimulus;
    const isValid = ['vibe', 'beep', 'zap'].includes(type) && Number.isInteger(value) && value >= 1 && value <= 100;
    if (path !== '/api/v5/stimulus/send' || !isValid) return [422, {}];
    stimuli.push(`${type} ${value}`);
    return interfere(type) ?? [200, {}];
  });
  return { ...service, stimuli };
}

export async function slackServer() {
  const service = await serve(({ json }) =>
    json?.text && !/[<>]|&(?!amp;|lt;|gt;)/.test(json.text) ? [200, 'ok'] : [400, 'invalid_payload'],
  );
  const shown = ({ json }) => json.text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
  return { ...service, texts: () => service.requests.map(shown) };
}

export async function discordServer() {
  const service = await serve(({ query, json }) => {
    if (!within(json.content, 2000) || json.allowed_mentions?.parse.length !== 0)
      return [400, { message: 'Invalid Form Body' }];
    return query.get('wait') === 'true' ? [200, { id: '1' }] : [204];
  });
  return { ...service, texts: () => service.requests.map(({ json }) => json.content.replace(/\\(.)/g, '$1')) };
}
