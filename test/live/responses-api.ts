import { serve } from '../support/services.ts';

let serial = 0;

export const OUTAGE = 'outage';

export const says = (text) => ({
  type: 'message',
  id: `msg_${++serial}`,
  role: 'assistant',
  status: 'completed',
  phase: 'final_answer',
  content: [{ type: 'output_text', text, annotations: [] }],
});

export const calls = (name, input) => ({
  type: 'function_call',
  id: `fc_${++serial}`,
  call_id: `call_${serial}`,
  status: 'completed',
  name,
  arguments: JSON.stringify(input),
});

function stream(item) {
  const id = `resp_${++serial}`;
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
  const events = [
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.added', output_index: 0, item },
    { type: 'response.output_item.done', output_index: 0, item },
    { type: 'response.completed', response: { id, status: 'completed', output: [item], usage } },
  ];
  const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
  return [200, body, { 'content-type': 'text/event-stream' }];
}

/** A Responses API on loopback. `script(text, index)` gets each request but those for a title, and returns one item or OUTAGE. */
export async function responsesApi(script) {
  const asked = [];
  const { url, requests } = await serve(async ({ json }) => {
    if (!json?.input) return [404, {}];
    if (json.text?.format) return stream(says('{"title":"Fix the cart"}'));
    const text = JSON.stringify(json.input);
    const reply = await script(text, asked.push(text) - 1);
    return reply === OUTAGE
      ? [500, { error: { type: 'server_error', message: 'The server had an error.' } }]
      : stream(reply);
  });
  return { url: `${url}/v1`, asked, requests };
}
