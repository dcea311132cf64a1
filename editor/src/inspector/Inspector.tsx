// The inspector: what the selected element says, then how it looks. It offers only what the user's rights allow.

import { CodeXml, Component, MousePointerClick } from "lucide-react";
import { memo, useCallback, useDeferredValue, useState } from "react";

import { useCommands } from "../app";
import { iconOf, isFrozen, nameOf, tagOf, type TreeNode, useDraft, useEditor, useSelected } from "../canvas";
import { Empty, IconButton, Loaded } from "../kit";
import { useStore } from "../kit/store";
import { codeView } from "./code/open";
import { Attributes } from "./content/Attributes";
import { Content } from "./content/Content";
import { Directive, Props } from "./content/Directive";
import { Hotspots } from "./content/Hotspots";
import { useSheets } from "./css/sheets";
import { canBecomeComponent, MakeComponent } from "./MakeComponent";
import { StylePanel } from "./style/StylePanel";
import "./inspector.css";

const HeaderButton = memo(IconButton);

export default function Inspector() {
  const editor = useEditor();
  const { kind } = useDraft();
  const selected = useSelected();
  // The canvas shows a selection first, and the controls follow.
  const node = useDeferredValue(selected[0]);
  const sheets = useSheets();
  const code = useStore(codeView);
  const [making, setMaking] = useState<TreeNode>();
  const [arranges, styles] = [editor.can("site.structure.edit"), editor.can("site.style.edit")];
  const startMaking = useCallback(() => setMaking(node), [node]);
  const toggleCode = useCallback(() => codeView.set(code ? undefined : arranges ? "html" : "css"), [code, arranges]);
  const make = selected.length === 1 && canBecomeComponent(editor, node) && startMaking;
  useCommands([
    make && { group: "Element", label: "Make a component", icon: Component, run: make },
    arranges && { group: "View", label: "Edit HTML", icon: CodeXml, run: () => codeView.set("html") },
    styles && { group: "View", label: "Edit CSS", icon: CodeXml, run: () => codeView.set("css") },
  ]);
  const Icon = node && iconOf(node);

  return (
    <>
      <div className="panel-header inspector-header">
        {Icon && <Icon aria-hidden />}
        <h2 className="grow truncate">{node ? nameOf(node) : "Inspector"}{selected.length > 1 && <span className="faint"> and {selected.length - 1} more</span>}</h2>
        {make && <HeaderButton size="sm" icon={Component} label="Make a component" onClick={make} />}
        {(arranges || styles) && <HeaderButton size="sm" icon={CodeXml} label="Code" aria-pressed={!!code} onClick={toggleCode} />}
      </div>
      <div className="panel-body inspector" data-node={node?.id}>
        {kind === "component" && editor.can("pages.edit") && (node?.kind ?? "root") === "root" && <Props />}
        {node && <Settings node={node} sheets={sheets} />}
        {!node && <Empty icon={MousePointerClick} title="Nothing is selected">{styles ? "Click anything on the page to edit and style it." : "Click a text, a link or an image to change it."}</Empty>}
      </div>
      {making && <MakeComponent node={making} onClose={() => setMaking(undefined)} />}
    </>
  );
}

const Settings = memo(function Settings({ node, sheets }: { node: TreeNode; sheets: ReturnType<typeof useSheets> }) {
  const editor = useEditor();
  const isFree = !isFrozen(useDraft().nodes, node);
  const arranges = isFree && editor.can("site.structure.edit");
  const locked = !isFree && <p className="inspector-note">This is locked, so its content stays as it is.</p>;
  if (tagOf(node) === "template") return locked || (arranges ? <Directive key={node.id} node={node} /> : <p className="inspector-note">This part is shared, or comes from the site's content, and is changed there.</p>);
  return (
    <>
      {isFree && <Hotspots node={node} />}
      {locked || (editor.can("site.content.edit") && <Content node={node} />)}
      {arranges && <Attributes key={node.id} node={node} />}
      {editor.can("site.style.edit") && <Loaded query={sheets}>{(loaded) => <StylePanel node={node} sheets={loaded} />}</Loaded>}
    </>
  );
});
