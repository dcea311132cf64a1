// The data layer: everything that a screen needs to read from the server, write to it and follow it. It holds no
// rule of Daybook's.

export * from "./call";
export * from "./frames";
export { ApiError, isRefusal, request } from "./http";
export { flush, isTypingHeldBack, onFlush, outbox, send, useSaveStatus } from "./outbox";
export * from "./query";
export { type Capability, session, useCan, useSession } from "./session";
export { onEvent, onFrame, streamIsLive } from "./stream";
export { undoOf } from "./undo";
