// /admin/pages/{id}: the canvas, with the panels on its left and the inspector on its right.

import { FileX } from "lucide-react";
import { Suspense, useEffect, useLayoutEffect, useState, useSyncExternalStore } from "react";
import { useParams } from "wouter";

import { useCommands, useTitle } from "../app";
import { Boundary } from "../app/Boundary";
import { ApiError, touchesKind, useCan, useQuery } from "../data";
import { Empty, Failed, IconButton, LinkButton, Loading, messageOf, Spinner } from "../kit";
import { useStore } from "../kit/store";
import { pointedAt, showing } from "../presence";
import { actionsOf, perform } from "./model/actions";
import { useDraftAfterPaint, useSelectedAfterPaint } from "./model/after-paint";
import { type Breakpoint, Editor, EditorContext, useEditor } from "./model/editor";
import { textOf } from "./model/nodes";
import { useShortcuts } from "./shortcuts";
import { DRAWERS, INSPECTORS, PANELS, type Slot, TOOLBAR } from "./slots";
import { TopBar } from "./TopBar";
import { DragLayer } from "./view/DragLayer";
import { Stage } from "./view/Stage";
import { StatusBar } from "./view/StatusBar";
import "./editor.css";

/** In a narrower window the page starts at the mobile breakpoint. */
const PHONE_PX = 600;
const ON_STYLES = { on: touchesKind("stylesheet") };

/** The view carries over from one document to the next. */
let last: Editor | undefined;

export default function EditorScreen() {
  const { id = "" } = useParams();
  return <OpenDocument key={id} id={id} />;
}

function OpenDocument({ id }: { id: string }) {
  const [editor] = useState(() => new Editor(id, last));
  useEffect(() => (last = editor).start(), [editor]);
  const isOpen = useIsOpen(editor);
  return <EditorContext value={editor}>{isOpen ? <Workspace /> : <NotOpen />}</EditorContext>;
}

/** Only this, so that a frame does not draw the whole screen again. */
function useIsOpen({ draft }: Editor): boolean {
  return useSyncExternalStore(draft.subscribe, () => !!draft.get().draft);
}

function NotOpen() {
  const editor = useEditor();
  const { error } = useStore(editor.draft);
  const back = <LinkButton href="/pages">Go to Pages</LinkButton>;
  const isGone = error instanceof ApiError && !error.isTemporary;
  return (
    <main className="editor-notice">
      {!error && <span role="status" aria-label="Loading"><Spinner /></span>}
      {isGone && <Empty icon={FileX} title="This page is not here" action={back}>{messageOf(error)}</Empty>}
      {!!error && !isGone && <Failed error={error} retry={editor.draft.reload} />}
    </main>
  );
}

function Workspace() {
  const editor = useEditor();
  const can = useCan();
  const allowed = <Some extends Slot>(slots: Some[]) => slots.filter(({ needs }) => !needs || can(...needs));
  const [panels, [inspector]] = [allowed(PANELS), allowed(INSPECTORS)];
  const open = useStore(editor.panel);
  const panel = panels.find(({ id }) => id === open);
  const breakpoints = useStore(editor.breakpoints);
  const phone = breakpoints.find(({ id }) => id === "mobile");
  useEffect(() => void (phone && innerWidth < PHONE_PX && editor.breakpoint.set(phone)), [editor, phone?.id]);
  const toggle = (id: string) => editor.panel.set(editor.panel.get() === id ? undefined : id);

  return (
    <div className="editor">
      <TopBar breakpoints={breakpoints}>{allowed(TOOLBAR).map((slot) => <Filled key={slot.id} slot={slot} quiet />)}</TopBar>
      <nav className="editor-rail" aria-label="Panels">
        {panels.map(({ id, label, icon, shortcut }) => (
          <IconButton key={id} icon={icon} label={label} shortcut={shortcut} side="right" aria-pressed={id === open} onClick={() => toggle(id)} />
        ))}
      </nav>
      {panel && <aside className="editor-panel" aria-label={panel.label}><Filled key={panel.id} slot={panel} /></aside>}
      <main className="editor-main">
        <Stage breakpoints={breakpoints} />
        {allowed(DRAWERS).map((slot) => <Filled key={slot.id} slot={slot} quiet />)}
        <StatusBar />
      </main>
      {inspector && <aside className="editor-inspector" aria-label="Inspector"><Filled slot={inspector} /></aside>}
      <DragLayer />
      <Commands panels={panels} breakpoints={breakpoints} toggle={toggle} />
      <Announcer />
      <BreakpointReader />
    </div>
  );
}

function Filled({ slot, quiet }: { slot: Slot; quiet?: boolean }) {
  return <Boundary><Suspense fallback={quiet ? null : <Loading />}><slot.content /></Suspense></Boundary>;
}

/** Every change to a stylesheet reads them again, and few alter them. Only those draw the screen again. */
function BreakpointReader() {
  const { breakpoints } = useEditor();
  const read = useQuery("site_list_breakpoints", {}, ON_STYLES).data?.breakpoints;
  useLayoutEffect(() => {
    if (read && JSON.stringify(read) !== JSON.stringify(breakpoints.get())) breakpoints.set(read);
  }, [breakpoints, read]);
  return null;
}

function Commands({ panels, breakpoints, toggle }: { panels: typeof PANELS; breakpoints: Breakpoint[]; toggle: (id: string) => void }) {
  const editor = useEditor();
  useSelectedAfterPaint();
  const views = [
    ...panels.map(({ id, label, icon, shortcut }) => ({ label: `${label} panel`, icon, shortcut, run: () => toggle(id) })),
    ...breakpoints.slice(0, 3).map((breakpoint, index) => ({ label: `${breakpoint.label} view`, shortcut: String(index + 1), run: () => editor.showBreakpoint(breakpoint) })),
  ];
  useShortcuts(editor, Object.fromEntries(views.flatMap(({ shortcut, run }) => (shortcut ? [[shortcut, run]] : []))));
  useCommands([
    ...actionsOf(editor).map(({ id, label, icon, group, shortcut }) => ({ label, icon, group, shortcut, run: () => perform(editor, id) })),
    ...views.map((view) => ({ ...view, group: "View" })),
  ]);
  return null;
}

/** Names the tab, tells others what is selected, and selects what an agent points at. */
function Announcer() {
  const editor = useEditor();
  const { id, root } = useDraftAfterPaint();
  const [selection, breakpoint, pointed] = [useStore(editor.selection), useStore(editor.breakpoint), useStore(pointedAt)];
  const surfaces = useStore(editor.surfaces);
  useTitle(textOf(root.properties.title) ?? "Untitled");
  useEffect(() => showing.set({ documentId: id, nodeIds: [...selection], breakpointId: breakpoint.id }), [id, selection, breakpoint]);
  useEffect(() => () => showing.set({}), []);
  useEffect(() => {
    if (!pointed || surfaces.size === 0 || !editor.nodes.has(pointed)) return;
    editor.select([pointed]);
    pointedAt.set(undefined);
  });
  return null;
}
