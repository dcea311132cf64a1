// One connection to the stream for all tabs, since a browser allows only six to a server. The tab that holds a lock
// follows the server and passes everything on. Locks are granted in order, so the oldest tab takes over, and no
// other can be behind it.

import { createStore } from "../kit/store";
import { follow, type StreamMessage } from "./connection";
import type { Frame } from "./frames";
import type { Session } from "./session";

export const streamIsLive = createStore(true);

const frameListeners = new Set<(frame: Frame) => void>();
const eventListeners = new Set<(name: string, data: unknown) => void>();
let position = 0;

/** Calls the listener with each later frame, once and in order. It gives the function that stops this. */
export function onFrame(listener: (frame: Frame) => void): () => void {
  frameListeners.add(listener);
  return () => void frameListeners.delete(listener);
}

/** The same for a named event such as `presence`, which has no place in the log and is not replayed. */
export function onEvent<Data>(name: string, listener: (data: Data) => void): () => void {
  const filtered = (event: string, data: unknown) => event === name && listener(data as Data);
  eventListeners.add(filtered);
  return () => void eventListeners.delete(filtered);
}

/** One listener's fault must not keep a frame from the others. */
function tell<Values extends unknown[]>(listeners: Set<(...values: Values) => void>, ...values: Values) {
  for (const listener of listeners) {
    try {
      listener(...values);
    } catch (error) {
      reportError(error);
    }
  }
}

function receive(message: StreamMessage) {
  if ("live" in message) streamIsLive.set(message.live);
  else if ("event" in message) tell(eventListeners, message.event, message.data);
  else if (message.frame.seq > position) {
    position = message.frame.seq;
    tell(frameListeners, message.frame);
  }
}

export function startStream({ user, seq }: Session) {
  position = seq;
  // Plain HTTP has no locks, so each tab follows by itself.
  if (!window.isSecureContext) return void follow(() => position, receive);
  const name = `daybook.stream.${user.id}`;
  const tabs = new BroadcastChannel(name);
  tabs.onmessage = ({ data }: MessageEvent<StreamMessage>) => receive(data);
  const share = (message: StreamMessage) => {
    tabs.postMessage(message);
    receive(message);
  };
  void navigator.locks.request(name, () => follow(() => position, share));
}
