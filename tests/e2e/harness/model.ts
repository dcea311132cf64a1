// An OpenAI-compatible server on loopback that plays a script.

import { json } from "node:stream/consumers";
import type { TestContext } from "node:test";

import { listen } from "./mock.ts";

export interface Reply {
  text?: string;
  call?: [tool: string, input: object];
  /** It never ends. */
  stalls?: boolean;
  /** It is not sent before this settles. */
  after?: Promise<unknown>;
}

export async function scriptedModel(context: TestContext) {
  const [script, asked, offered] = [[] as Reply[], [] as string[], [] as string[]];
  const url = await listen(context, (request, response) => {
    if (request.method === "GET") return void response.setHeader("content-type", "application/json").end('{"data":[{"id":"small"}]}');
    void json(request).then(async (body) => {
      asked.push(JSON.stringify((body as { messages: unknown }).messages));
      const { text, call, stalls, after } = script.shift() ?? {};
      offered.push(JSON.stringify((body as { tools: unknown }).tools));
      await after;
      const calls = call && [{ index: 0, id: "call_0", function: { name: call[0], arguments: JSON.stringify(call[1]) } }];
      const chunk = { choices: [{ delta: { content: text, tool_calls: calls } }] };
      response.setHeader("content-type", "text/event-stream").write(`data: ${JSON.stringify(chunk)}\n\n`);
      if (!stalls) response.end('data: {"choices":[],"usage":{"prompt_tokens":900,"completion_tokens":100}}\n\ndata: [DONE]\n\n');
    });
  });
  return { url, script, asked, offered };
}
