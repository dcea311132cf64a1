// One draft's nodes: read once, then kept current by storing the nodes of each frame as they come.

import { ApiError, call, type DocumentKind, type DocumentStatus, type Frame, onFrame, streamIsLive } from "../../data";
import { createStore, type Store } from "../../kit/store";
import type { Nodes, TreeNode } from "./nodes";

export interface Draft {
  id: string;
  kind: DocumentKind;
  status: DocumentStatus;
  root: TreeNode;
  /** Changed in place, so that a frame costs only its own nodes. Depend on the draft, which is new each time. */
  nodes: Nodes;
  /** The `baseSeq` for an edit of these nodes. */
  seq: number;
}

export interface DraftState {
  draft?: Draft;
  error?: unknown;
}

export interface FollowedDraft extends Store<DraftState> {
  /** Reads and follows until the function that it gives is called. */
  start: () => () => void;
  reload: () => void;
  /** The last event that the nodes reflect, which may have been about another document. */
  position: Store<number>;
  /** Resolves once the stream has passed this seq, or soon after if no frame says so. */
  reached: (seq: number) => Promise<void>;
}

/** A command that changed nothing has no frame. */
const PATIENCE_MS = 400;

/** `onTouch` hears of each frame's changes while the nodes are still as they were before it. */
export function followDraft(documentId: string, onTouch?: (frame: Frame, before: Nodes, changed: TreeNode[]) => void): FollowedDraft {
  const state = createStore<DraftState>({});
  const position = createStore(0);
  let nodes = new Map<string, TreeNode>();
  let early: Frame[] | undefined;

  async function reload() {
    if (early) return;
    early = [];
    try {
      const tree = await call("editor_read_tree", { documentId });
      nodes = new Map(tree.nodes.map((node) => [node.id, node]));
      const root = nodes.get(tree.rootNodeId);
      if (root) state.set({ draft: { id: tree.id, kind: tree.kind, status: tree.status, root, nodes, seq: tree.seq } });
      position.set(tree.seq);
    } catch (error) {
      state.set({ error });
    }
    const missed = early;
    early = undefined;
    missed.forEach(take);
  }

  function take(frame: Frame) {
    if (early) return void early.push(frame);
    if (frame.seq <= position.get()) return;
    for (const { id, version, change, status, nodes: changed, removed } of frame.documents) {
      const { draft } = state.get();
      if (id !== (draft?.id ?? documentId)) continue;
      if (!draft) return void reload();
      if (version === "draft" && change === "dropped") {
        state.set({ error: new ApiError(404, "not_found", `${frame.actor.name} deleted this ${draft.kind}. History can bring it back.`) });
        break;
      }
      onTouch?.(frame, nodes, changed);
      for (const gone of removed) nodes.delete(gone);
      for (const node of changed) nodes.set(node.id, node);
      state.set({ draft: { ...draft, status: status ?? draft.status, root: nodes.get(draft.root.id) ?? draft.root, seq: frame.seq } });
    }
    position.set(frame.seq);
  }

  return {
    ...state,
    position,
    reload: () => void reload(),
    start() {
      const stops = [onFrame(take), streamIsLive.subscribe(() => streamIsLive.get() && !state.get().draft && void reload())];
      void reload();
      return () => stops.forEach((stop) => stop());
    },
    reached: (seq) => until(position, (at) => at >= seq, PATIENCE_MS),
  };
}

function until<Value>(store: Store<Value>, holds: (value: Value) => boolean, atMostMs: number): Promise<void> {
  if (holds(store.get())) return Promise.resolve();
  return new Promise((resolve) => {
    const stop = store.subscribe(() => holds(store.get()) && finish());
    const timer = setTimeout(finish, atMostMs);
    function finish() {
      stop();
      clearTimeout(timer);
      resolve();
    }
  });
}
