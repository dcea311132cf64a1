// Makes `cms` and `console` out of the pipe to the host. It runs inside the sandbox, so it enforces nothing.
// oxlint-disable-next-line no-unused-expressions -- the sandbox calls the value of this script
(send, receive, settings) => {
  const { parse, stringify } = JSON;
  // Half of a surrogate pair is no text to the host.
  const encode = (message) => stringify(message, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));

  function ask(request) {
    send(encode({ request }));
    const { result, error } = parse(receive());
    if (error) throw Object.assign(new Error(error.message), error, { name: "Refusal" });
    return result;
  }

  const named = (tool) => (tool === "cms.content.tree.mutate" ? "site_mutate_tree" : String(tool));
  const call = async (tool, args) => ask({ call: { tool: named(tool), arguments: args ?? {} } });

  async function fetch(url, { method = "GET", headers = {}, body } = {}) {
    if (typeof (body ?? "") !== "string") throw new TypeError("`body` must be a string, as from JSON.stringify.");
    const sent = Object.entries(headers).map(([name, value]) => [name, String(value)]);
    const answer = ask({ fetch: { url: String(url), method: String(method), headers: sent, body } });
    return {
      ok: answer.status >= 200 && answer.status < 300,
      status: answer.status,
      url: answer.url,
      headers: { get: (name) => answer.headers.find(([known]) => known === name.toLowerCase())?.[1] ?? null },
      text: async () => answer.body,
      json: async () => parse(answer.body),
    };
  }

  const cms = Object.freeze({
    call,
    fetch,
    content: { tree: { mutate: (input) => call("site_mutate_tree", Array.isArray(input) ? { operations: input } : input) } },
    settings: Object.freeze(parse(settings)),
    storage: {
      get: async (key) => ask({ storage: { get: String(key) } }) ?? undefined,
      set: async (key, value) => void ask({ storage: { set: [String(key), value ?? null] } }),
      delete: async (key) => void ask({ storage: { set: [String(key), null] } }),
    },
  });

  function show(value) {
    try {
      return typeof value !== "object" || value instanceof Error ? String(value) : stringify(value);
    } catch {
      return "[object]";
    }
  }

  const writer = (level) => (...values) => send(encode({ line: { level, message: values.map(show).join(" ").slice(0, 4000) } }));
  globalThis.console = { log: writer("info"), info: writer("info"), debug: writer("info"), warn: writer("warn"), error: writer("error") };
  globalThis.fetch = fetch;

  let exported, ending;
  const unhandled = new Map();
  Object.defineProperty(globalThis, "__daybookRejection", {
    value: (promise, reason, isHandled) => (isHandled ? unhandled.delete(promise) : unhandled.set(promise, reason)),
  });

  function failure(error) {
    // The engine throws null when there is no room even for its error.
    if (error === null || (error instanceof InternalError && error.message === "out of memory")) return "outOfMemory";
    const text = (value) => (typeof value === "string" ? value : undefined);
    const isPlain = error instanceof Error && (error.name === "Error" || error.name === "Refusal");
    const stack = text(error?.stack)?.split("\n").filter((line) => line.includes("main.js")).join("\n");
    return { threw: { message: isPlain ? String(error.message) : show(error), stack, code: text(error?.code), hint: text(error?.hint) } };
  }

  async function run(work) {
    ending = undefined;
    unhandled.clear();
    try {
      ending = { done: parse(stringify(await work()) ?? "null") };
    } catch (error) {
      ending = failure(error);
    }
  }

  const isHandler = (value) => typeof value === "function";

  async function handle({ event, schedule, tool }) {
    if (tool) return exported.tools[tool.name](tool.arguments, cms);
    await (event ? exported.onEvent(event, cms) : exported.onSchedule(schedule, cms));
  }

  return {
    load: (evaluated, namespace) =>
      void run(async () => {
        await evaluated;
        const { onEvent, onSchedule, tools = {} } = (exported = namespace);
        return { onEvent: isHandler(onEvent), onSchedule: isHandler(onSchedule), tools: Object.keys(tools).filter((name) => isHandler(tools[name])) };
      }),
    fail: (error) => void (ending = failure(error)),
    begin: (job) => void run(() => handle(parse(job))),
    // Called once nothing is left to run. A call that was refused and never awaited fails the job too.
    finish() {
      if (!ending) return encode(failure(new Error("The handler waits for a promise that nothing can settle.")));
      return encode(ending.done !== undefined && unhandled.size > 0 ? failure(unhandled.values().next().value) : ending);
    },
  };
};
