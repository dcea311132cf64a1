// What is being styled: the element's classes and tag as chips, the state, and the breakpoint.

import { ChevronDown, X } from "lucide-react";

import { isFrozen, tagOf } from "../../canvas";
import { Button, Menu, MenuItem, plural } from "../../kit";
import { Combo } from "../controls/Combo";
import { type State, STATES } from "../css/syntax";
import { useStyling } from "./styling";
import { classSelector, plainClassesOf } from "./target";

const STATE_NAMES: Record<State, string> = { "hover": "Hover", "focus": "Focus", "focus-visible": "Keyboard focus", "active": "Pressed", "disabled": "Disabled" };

export function Selector({ onState }: { onState: (state?: State) => void }) {
  const styling = useStyling();
  const { editor, node, sheets, target, choose } = styling.scene;
  const [classes, tag, isFree] = [plainClassesOf(node), tagOf(node), !isFrozen(editor.nodes, node)];
  const chips = [{ selector: tag, label: tag, name: "" }, ...classes.map((name) => ({ selector: classSelector(name), label: name, name }))];
  if (!chips.some(({ selector }) => selector === target.selector)) chips.push({ selector: target.selector, label: target.newClass ?? target.selector, name: "" });

  function add(text: string) {
    const name = text.trim().replace(/^\./, "").replaceAll(/\s+/g, "-");
    if (name) void editor.run("site_assign_class", { nodeId: node.id, classId: name }).then((added) => added && choose(classSelector(name)));
  }
  const known = () => [...new Set(sheets.toReversed().flatMap((sheet) => [...sheet.classes]))].filter((name) => !classes.includes(name)).map((value) => ({ value }));
  const reach = target.newClass ? "Added once styled" : `${plural(styling.reach, "element")} on this page`;

  return (
    <div className="selector" role="group" aria-label="Selector">
      <div className="selector-chips">
        {chips.map(({ selector, label, name }) => (
          <span key={selector} className="selector-chip" data-tag={selector === tag || undefined} data-new={label === target.newClass && selector !== tag ? "" : undefined}>
            <button type="button" className="truncate" aria-label={`Style ${selector}`} aria-pressed={selector === target.selector} title={selector === tag ? `Every <${tag}>` : selector} onClick={() => choose(selector)}>{label}</button>
            {name && isFree && <button type="button" aria-label={`Remove the class ${name}`} onClick={() => void editor.run("site_remove_class", { nodeId: node.id, classId: name })}><X aria-hidden /></button>}
          </span>
        ))}
        {isFree && <Combo aria-label="Add a class" placeholder="Add class" value="" suggestions={known} opensOnClick needsEnter onSave={add} />}
      </div>
      <div className="row selector-scope">
        <span className="grow truncate faint">{reach}</span>
        {target.breakpoint.mediaQuery && <span className="chip" data-tone="warning" title={`@media ${target.breakpoint.mediaQuery}`}>{target.breakpoint.label}</span>}
        <Menu trigger={<Button size="sm" variant="ghost" data-on={target.state} aria-label={`State: ${target.state ? STATE_NAMES[target.state] : "none"}`}>{target.state ? STATE_NAMES[target.state] : "State"}<ChevronDown aria-hidden /></Button>}>
          <MenuItem onSelect={() => onState()}>None</MenuItem>
          {STATES.map((state) => <MenuItem key={state} onSelect={() => onState(state)}>{STATE_NAMES[state]}</MenuItem>)}
        </Menu>
      </div>
    </div>
  );
}
