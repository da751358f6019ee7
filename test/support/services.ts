import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { onTestFinished } from 'vitest';

// Loopback stand-ins that refuse whatever the real service's documentation says it refuses.

export const TOKEN = 'tk_s3cr3t0123456789abcdef';

/**
 * `handle` gets `{ method, path, query, headers, text, json, form }` and returns `[status, body, headers]`, or null to
 * hang or to write to its second argument.
 */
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
    const answer = await handle(request, outgoing);
    if (!answer) return;
    const [status, body = '', headers = {}] = answer;
    outgoing.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close, server };
}

const within = (text, most) => typeof text === 'string' && text.length > 0 && [...text].length <= most;

/** With the limits of the free ntfy.sh, which all who call it share, as machines behind one public address do. */
export async function ntfyServer({ token, knowsSequences = true, burst = 60, dailyLimit = 250 } = {}) {
  const messages = [];
  const pending = new Map();
  const streams = new Map();
  const used = { today: 0, requests: 0, at: Date.now() };
  /** Published, but not in the cache until its batch is written. */
  const unwritten = new Set();
  const refuse = (code, error) => [Math.floor(code / 100), { code, http: Math.floor(code / 100), error }];
  const line = (event) => `${JSON.stringify(event)}\n`;

  function mayRequest() {
    Object.assign(used, { requests: Math.max(0, used.requests - (Date.now() - used.at) / 5000), at: Date.now() });
    return used.requests + 1 <= burst && ++used.requests;
  }

  function subscribe(topic, query, outgoing) {
    const since = Number(query.get('since')) || 0;
    const cached = messages.filter((one) => one.topic === topic && one.time >= since && !unwritten.has(one));
    if (query.get('poll') === '1') return [200, cached.map(line).join('')];
    outgoing.write([{ event: 'open' }, ...(query.has('since') ? cached : [])].map(line).join(''));
    streams.set(outgoing, topic);
    outgoing.on('close', () => streams.delete(outgoing));
    return null;
  }

  function dropPending(sequence) {
    for (const [id, one] of pending) if (one.sequence_id === sequence && !unwritten.has(one)) pending.delete(id);
    return [200, { event: 'message_delete' }];
  }

  function publish({ sequence_id, ...fields }, text) {
    if (!/^[\w-]{1,64}$/.test(fields.topic)) return refuse(40009, 'invalid topic');
    if (Buffer.byteLength(text) > 8192 || Buffer.byteLength(fields.message) > 4096) return refuse(41303, 'too large');
    if (![undefined, 1, 2, 3, 4, 5].includes(fields.priority)) return refuse(40007, 'invalid priority');
    if (fields.actions?.length > 3 || fields.actions?.some(({ label, url }) => !label || !url))
      return refuse(40018, 'invalid actions');
    const delay = fields.delay && Number(/^(\d+)s$/.exec(fields.delay)?.[1]);
    if (fields.delay && !(delay >= 10 && delay <= 3 * 86_400)) return refuse(40005, 'invalid delay');
    const message = { id: `m${used.today}`, event: 'message', time: Math.floor(Date.now() / 1000), ...fields };
    if (knowsSequences && sequence_id) dropPending(Object.assign(message, { sequence_id }).sequence_id);
    unwritten.add(message);
    setTimeout(() => unwritten.delete(message), 1500).unref();
    if (delay) pending.set(message.id, message);
    else messages.push(message);
    for (const [stream, topic] of streams) if (topic === message.topic && !delay) stream.write(line(message));
    return [200, message];
  }

  const service = await serve(({ method, path, query, headers, text, json }, outgoing) => {
    if (path === '/v1/health') return [200, { healthy: true }];
    if (token && headers.authorization !== `Bearer ${token}`) return refuse(40101, 'unauthorized');
    if (path === '/v1/account')
      return [200, { limits: { messages: dailyLimit }, stats: { messages_remaining: dailyLimit - used.today } }];
    if (!mayRequest()) return refuse(42901, 'limit reached: too many requests');
    const [, topic, rest] = path.split('/');
    if (method === 'GET') return rest === 'json' ? subscribe(topic, query, outgoing) : refuse(40401, 'page not found');
    if (used.today >= dailyLimit) return refuse(42908, 'limit reached: daily message quota reached');
    used.today += 1;
    // JSON sent to a topic's address is taken for the message's text.
    return method === 'DELETE' ? dropPending(rest) : publish(topic ? { topic, message: text } : json, text);
  });

  const pages = () => messages.filter(({ priority }) => priority === 5);
  /** As if 1.5 s had passed. */
  const writeBatch = () => unwritten.clear();
  async function press(message = pages().at(-1), { justNow = false } = {}) {
    const [{ url, method, body, headers }] = message.actions;
    await fetch(url, { method, body, headers });
    if (!justNow) writeBatch();
  }
  const texts = () => pages().map(({ message }) => message);
  return { ...service, messages, pending, streams, used, pages, press, writeBatch, texts };
}

/** `loseReplies` takes a page, and then breaks the connection, or gives `instead` as a gateway would. */
export async function pushoverServer({ loseReplies = false, instead } = {}) {
  const messages = [];
  const refuse = (error) => [400, { status: 0, errors: [error] }];
  const cancel = (found) => [200, { status: 1, canceled: found.map((one) => (one.cancelled = 1)).length }];
  const service = await serve(({ method, path, query, form }, outgoing) => {
    if ((form?.token ?? query.get('token')) !== TOKEN) return refuse('application token is invalid');
    if (path === '/1/users/validate.json') return form.user ? [200, { status: 1 }] : refuse('user key is invalid');
    const [, tag] = /^\/1\/receipts\/cancel_by_tag\/(.+)\.json$/.exec(path) ?? [];
    if (tag && method === 'POST') return cancel(messages.filter(({ tags = '' }) => tags.split(',').includes(tag)));
    const [, receipt, isCancel] = /^\/1\/receipts\/r(\d+)(\/cancel)?\.json$/.exec(path) ?? [];
    if (receipt && !messages[receipt]) return [404, { status: 0, errors: ['receipt not found'] }];
    if (receipt && isCancel && method === 'POST') return cancel([messages[receipt]]);
    if (receipt && method === 'GET') return [200, { status: 1, acknowledged: messages[receipt].acknowledged ?? 0 }];
    if (path !== '/1/messages.json' || !form.user || !within(form.message, 1024) || !within(form.title, 250))
      return refuse('invalid');
    const isEmergency = form.priority === '2';
    if (isEmergency && !(form.retry >= 30 && form.expire <= 10_800)) return refuse('retry and expire are required');
    messages.push(form);
    if (loseReplies) return instead ?? void outgoing.destroy();
    return [200, { status: 1, request: 'q', ...(isEmergency && { receipt: `r${messages.length - 1}` }) }];
  });
  const pages = () => messages.filter(({ priority }) => priority === '2');
  const press = (message = pages().at(-1)) => Object.assign(message, { acknowledged: 1 });
  return { ...service, messages, pages, press, texts: () => pages().map(({ message }) => message) };
}

const TELEGRAM_KEEPS = { callback_query: 150_000, message: 86_400_000 };

/** User 42 is the owner, and a chat `@name` is a channel. */
export async function telegramServer() {
  const messages = [];
  const bot = { allowed: ['message', 'callback_query'], updates: [], lastId: 1000, lastMessageId: 0, now: 0 };
  const ids = new Map();
  let lastRead = { at: -Infinity };
  const refuse = (code, description) => [code, { ok: false, error_code: code, description }];
  const service = await serve(({ path, json }) => {
    const [, name, method] = path.split('/');
    if (name !== `bot${TOKEN}`) return refuse(401, 'Unauthorized');
    if (method === 'answerCallbackQuery')
      return json.callback_query_id ? [200, { ok: true, result: true }] : refuse(400, 'Bad Request');
    if (method === 'getMe') return [200, { ok: true, result: { username: 'night_bot' } }];
    if (method === 'getUpdates') {
      bot.allowed = json.allowed_updates ?? bot.allowed;
      bot.updates = bot.updates.filter(({ update_id, until }) => update_id >= (json.offset ?? 0) && until > bot.now);
      const isHasty = json.offset === lastRead.offset && performance.now() - lastRead.at < 500;
      lastRead = { offset: json.offset, at: performance.now() };
      return [200, { ok: true, result: bot.updates.slice(0, isHasty ? 1 : (json.limit ?? 100)) }];
    }
    const { keyboard, inline_keyboard } = json.reply_markup ?? {};
    if (keyboard && (inline_keyboard || json.chat_id.startsWith('@')))
      return refuse(400, 'Bad Request: inline keyboard expected');
    const data = inline_keyboard?.[0][0].callback_data ?? 'none';
    if (!json.chat_id || !within(json.text, 4096) || json.parse_mode || Buffer.byteLength(data) > 64)
      return refuse(400, 'Bad Request');
    messages.push(json);
    return [200, { ok: true, result: { message_id: ids.set(json, ++bot.lastMessageId).get(json) } }];
  });

  function arrive(kind, content) {
    if (!bot.allowed.includes(kind)) return;
    bot.updates.push({ update_id: ++bot.lastId, until: bot.now + TELEGRAM_KEEPS[kind], [kind]: content });
  }
  const pages = () => messages.filter((message) => message.reply_markup);
  /** `fields` replace those of the owner's own press. */
  function press({ chat_id, reply_markup: { keyboard, inline_keyboard } } = pages().at(-1), fields = {}) {
    const [from, chat] = [{ id: 42 }, { id: Number(chat_id) || -100, username: chat_id.slice(1) }];
    if (keyboard) arrive('message', { from, chat, text: keyboard[0][0].text, ...fields });
    else
      arrive('callback_query', {
        id: 'c',
        from,
        message: { chat },
        data: inline_keyboard[0][0].callback_data,
        ...fields,
      });
  }
  /** The owner types `text`, as a reply to one of `messages` if that is given. */
  function type(text, repliedTo = undefined, fields = {}) {
    const reply_to_message = repliedTo && { message_id: ids.get(repliedTo) };
    const owner = { from: { id: 42, first_name: 'Ann' }, chat: { id: 42 } };
    arrive('message', { message_id: ++bot.lastMessageId, ...owner, text, reply_to_message, ...fields });
  }
  const wait = (duration) => (bot.now += duration);
  return { ...service, bot, messages, pages, press, type, arrive, wait, texts: () => pages().map(({ text }) => text) };
}

export async function alertmanagerServer() {
  const [alerts, silences] = [[], []];
  const service = await serve(({ path, json }) => {
    if (path === '/api/v2/silences') return [200, silences];
    if (path !== '/api/v2/alerts') return [404, 'not found'];
    if (json.some(({ startsAt, endsAt }) => startsAt > endsAt)) return [400, 'start time must be before end time'];
    alerts.push(...json.map((alert) => ({ startsAt: alert.endsAt, ...alert })));
    return [200];
  });
  const silence = (matcher, state = 'active') => silences.push({ status: { state }, matchers: [matcher] });
  return { ...service, alerts, silence };
}

export const CHECK = '0f0e0d0c-0b0a-4908-8706-050403020100';

/** The hosted service, with the one check `CHECK`. */
export async function healthchecksServer() {
  const check = { status: 'paused' };
  const service = await serve(({ method, path, headers }) => {
    if (method === 'POST' && path === `/api/v3/checks/${CHECK}/pause`)
      return headers['x-api-key'] === TOKEN ? [200, Object.assign(check, { status: 'paused' })] : [401, {}];
    if (path === `/ping/${CHECK}`) check.status = 'up';
    return [200, [`/ping/${CHECK}`, `/ping/${CHECK}/log`].includes(path) ? 'OK' : 'OK (not found)'];
  });
  return { ...service, check };
}

/** It takes every host for this machine. Like most, it opens a tunnel for HTTPS only, here to `tlsPort`. */
export async function proxyServer({ login, tlsPort, reachesHost = true } = {}) {
  const passed = [];
  const mayPass = ({ headers }) => !login || headers['proxy-authorization'] === `Basic ${btoa(login)}`;
  const { server, ...service } = await serve(() => null);
  server.removeAllListeners('request').on('request', (incoming, outgoing) => {
    if (!mayPass(incoming)) return outgoing.writeHead(407).end();
    const { host, port, pathname, search } = new URL(incoming.url);
    passed.push(host);
    const { method, headers } = incoming;
    const onward = http.request({ host: '127.0.0.1', port, path: pathname + search, method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(onward).on('error', () => outgoing.destroy());
  });
  server.on('connect', (incoming, socket) => {
    socket.on('error', () => {});
    if (!reachesHost) return socket.end('HTTP/1.1 503 Service Unavailable\r\n\r\n');
    if (!mayPass(incoming) || !incoming.url.endsWith(':443'))
      return socket.end(`HTTP/1.1 ${mayPass(incoming) ? 403 : 407} No\r\n\r\n`);
    passed.push(incoming.url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(net.connect(tlsPort, '127.0.0.1').on('error', () => socket.destroy())).pipe(socket);
  });
  return { ...service, passed };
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
