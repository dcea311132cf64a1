// Beneath the canvas: the way down to the selection, and the last thing that someone else did.

import { ChevronRight, TriangleAlert } from "lucide-react";
import { Fragment, useEffect, useState, useSyncExternalStore } from "react";

import { type Frame, isErasure, onFrame, session } from "../../data";
import { Avatar, plural, Popover, withCode } from "../../kit";
import { useSelectedAfterPaint } from "../model/after-paint";
import { useEditor } from "../model/editor";
import { nameOf } from "../model/naming";
import { lineage } from "../model/nodes";
import { isClientMode } from "./pointer";

const SHOWN_ANCESTORS = 6;
const NEWS_MS = 8_000;

export function StatusBar() {
  const editor = useEditor();
  const [{ nodes }, [node]] = [editor, useSelectedAfterPaint()];
  const isClient = isClientMode(editor);
  const path = node && !isClient ? lineage(nodes, node).slice(0, SHOWN_ANCESTORS).reverse() : [];
  const hint = isClient ? "Click a text to change it, or choose a link or an image." : "Click to select. Double-click to edit text.";
  return (
    <div className="status-bar">
      <nav className="row grow" aria-label="Path to the selection">
        {path.map((above, index) => (
          <Fragment key={above.id}>
            {index > 0 && <ChevronRight aria-hidden />}
            <button
              type="button"
              className="truncate"
              aria-current={above === node || undefined}
              onClick={() => editor.select([above.id])}
              onPointerEnter={() => editor.hovered.set({ id: above.id })}
              onPointerLeave={() => editor.hovered.set(undefined)}
            >
              {nameOf(above)}
            </button>
          </Fragment>
        ))}
        {path.length === 0 && <span className="truncate">{editor.can("site.content.edit") ? hint : "You can look at this page, but not change its text."}</span>}
      </nav>
      <span className="visually-hidden" role="status">{node && `${nameOf(node)} selected`}</span>
      <Faults />
      <News />
    </div>
  );
}

function Faults() {
  const { rendering } = useEditor();
  const faults = useSyncExternalStore(rendering.state.subscribe, () => rendering.faults);
  const trigger = <button type="button" className="row status-faults"><TriangleAlert aria-hidden />{plural(faults.length, "problem")}</button>;
  return faults.length > 0 && (
    <Popover trigger={trigger} label="Why parts of the page show nothing" side="top" align="end">
      <ul className="stack">{faults.map((fault) => <li key={fault}>{fault}</li>)}</ul>
    </Popover>
  );
}

function News() {
  const editor = useEditor();
  const [news, setNews] = useState<Frame>();
  useEffect(() => onFrame((frame) => {
    // A summary can quote what has just been erased.
    if (isErasure(frame)) editor.afterPaint(() => setNews(undefined));
    if (editor.concerns(frame) && frame.actor.id !== session.get()?.user.id) editor.afterPaint(() => setNews(frame));
  }), [editor]);
  useEffect(() => {
    const timer = setTimeout(setNews, NEWS_MS, undefined);
    return () => clearTimeout(timer);
  }, [news]);
  return news && (
    <button type="button" className="row status-news" onClick={() => editor.panel.set("activity")}>
      <Avatar name={news.actor.name} agent={news.actor.kind !== "user"} size={16} />
      <span className="truncate"><strong>{news.actor.name}</strong> · {withCode(news.summary)}</span>
    </button>
  );
}
