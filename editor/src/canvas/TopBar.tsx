// The bar above the canvas: which document this is, how it is viewed, and who else is here.

import { ArrowLeft, ChevronDown, ExternalLink, Monitor, PanelsTopLeft, Redo2, Smartphone, Tablet, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";

import { SaveStatus, StatusChip } from "../app";
import { Avatar, Button, Chip, IconButton, Menu, MenuItem, MenuSeparator, Tooltip } from "../kit";
import { useStore } from "../kit/store";
import { useCompany } from "./model/company";
import { actionsOf, perform } from "./model/actions";
import { useAfterPaint, useDraftAfterPaint } from "./model/after-paint";
import { type Breakpoint, useEditor } from "./model/editor";
import { textOf } from "./model/nodes";
import { isClientMode } from "./view/pointer";

const DEVICE_ICONS = [Monitor, Tablet, Smartphone];
const SHOWN_FACES = 5;
const BACK = (
  <Tooltip label="All pages">
    <Link href="/pages" className="button icon-button" data-variant="ghost" aria-label="All pages"><ArrowLeft aria-hidden /></Link>
  </Tooltip>
);

export function TopBar({ breakpoints, children }: { breakpoints: Breakpoint[]; children: ReactNode }) {
  const editor = useEditor();
  const steps = actionsOf(editor).some(({ id }) => id === "undo");
  return (
    <header className="editor-top">
      <Title />
      <div className="row editor-view">
        <Breakpoints breakpoints={breakpoints} />
        <Zoom />
      </div>
      <div className="row editor-tools">
        <Faces />
        <SaveStatus />
        {steps && (
          <div className="editor-steps">
            <IconButton icon={Undo2} label="Undo" shortcut="Mod+Z" onClick={() => perform(editor, "undo")} />
            <IconButton icon={Redo2} label="Redo" shortcut="Mod+Shift+Z" onClick={() => perform(editor, "redo")} />
          </div>
        )}
        <LiveLink />
        {children}
      </div>
    </header>
  );
}

function Title() {
  const editor = useEditor();
  const { root, kind, status } = useDraftAfterPaint();
  return (
    <div className="row">
      {BACK}
      <h1 className="truncate">{textOf(root.properties.title) ?? "Untitled"}</h1>
      <span className="row wide-only">
        {kind !== "page" && <Chip tone="accent">{kind === "template" ? "Template" : "Component"}</Chip>}
        <StatusChip status={status} />
        {isClientMode(editor) && <Chip>Text and images</Chip>}
      </span>
    </div>
  );
}

function LiveLink() {
  const { rendering } = useEditor();
  const { kind, status } = useDraftAfterPaint();
  useAfterPaint(rendering.state);
  if (kind !== "page" || (status !== "published" && status !== "changed")) return null;
  return (
    <Tooltip label="Open the live page">
      <a href={rendering.url} target="_blank" rel="noreferrer" className="button icon-button wide-only" data-variant="ghost" aria-label="Open the live page">
        <ExternalLink aria-hidden />
      </a>
    </Tooltip>
  );
}

function Breakpoints({ breakpoints }: { breakpoints: Breakpoint[] }) {
  const editor = useEditor();
  const [chosen, sideBySide] = [useStore(editor.breakpoint), useStore(editor.sideBySide)];
  const width = <Button variant="ghost" size="sm" className="editor-figure wide-only" aria-label={`Width: ${chosen.width} px`}>{chosen.width} px<ChevronDown aria-hidden /></Button>;
  return (
    <>
      <div className="editor-devices" role="group" aria-label="Breakpoint">
        {DEVICE_ICONS.map((icon, index) => {
          const device = breakpoints[index];
          const isOn = !sideBySide && device?.id === chosen.id;
          return device && <IconButton key={device.id} size="sm" icon={icon} label={device.label} shortcut={String(index + 1)} aria-pressed={isOn} onClick={() => editor.showBreakpoint(device)} />;
        })}
        <IconButton size="sm" icon={PanelsTopLeft} label="Side by side" shortcut="0" aria-pressed={sideBySide} onClick={() => perform(editor, "side-by-side")} />
      </div>
      <Menu trigger={width} align="center">
        {breakpoints.map((breakpoint) => (
          <MenuItem key={breakpoint.id} onSelect={() => editor.showBreakpoint(breakpoint)}>
            <span className="row"><span className="grow">{breakpoint.label}</span><span className="faint">{breakpoint.width}</span></span>
          </MenuItem>
        ))}
      </Menu>
    </>
  );
}

function Zoom() {
  const editor = useEditor();
  const [zoom, fit] = [useStore(editor.zoom), useStore(editor.fit)];
  const percent = `${Math.round((zoom === "fit" ? fit : zoom) * 100)}%`;
  return (
    <Menu trigger={<Button variant="ghost" size="sm" className="editor-figure wide-only" aria-label={`Zoom: ${percent}`}>{percent}<ChevronDown aria-hidden /></Button>} align="center">
      {actionsOf(editor).filter(({ id }) => id.startsWith("zoom")).map(({ id, label, icon, shortcut }) => (
        <MenuItem key={id} icon={icon} shortcut={shortcut} onSelect={() => perform(editor, id)}>{label}</MenuItem>
      ))}
      <MenuSeparator />
      {[0.5, 1, 2].map((scale) => <MenuItem key={scale} onSelect={() => editor.zoom.set(scale)}>{scale * 100}%</MenuItem>)}
    </Menu>
  );
}

function Faces() {
  const editor = useEditor();
  const company = useCompany();
  if (company.length === 0) return null;
  return (
    <div className="editor-faces wide-only" role="group" aria-label="Also here">
      {company.slice(0, SHOWN_FACES).map(({ actor: { id, name, kind }, nodeIds }) => (
        <Tooltip key={id} label={kind === "user" ? name : `${name} (agent)`}>
          <button type="button" aria-label={`Show where ${name} is`} onClick={() => editor.select(nodeIds.slice(0, 1))}>
            <Avatar name={name} agent={kind !== "user"} size={26} />
          </button>
        </Tooltip>
      ))}
      {company.length > SHOWN_FACES && <span className="faint small">+{company.length - SHOWN_FACES}</span>}
    </div>
  );
}
