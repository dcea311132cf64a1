// Every rule that matches the element, the strongest first, and a field for any other declaration.

import { X } from "lucide-react";

import { Button } from "../../kit";
import { Combo } from "../controls/Combo";
import { refuse } from "../controls/typed";
import { INLINE } from "../css/cascade";
import { readValue } from "../css/values";
import { conditionsOf, editRule } from "./Origin";
import { useStyling } from "./styling";

export function Rules() {
  const styling = useStyling();
  const { cascade: { matches, claims }, scene: { sheets, tokens } } = styling;
  const winners = new Set([...claims.values()].map(([winner]) => winner?.declaration));

  function add(text: string) {
    const [, name = "", typed = ""] = /^\s*([\w-]+)\s*:(.+)$/s.exec(text) ?? [];
    const value = readValue(name, typed, tokens);
    return value ? styling.set({ [name]: value }) : refuse("Write a property and a value that fits it, such as “columns: 2”");
  }

  return (
    <>
      <Combo aria-label="Add a declaration" className="mono" placeholder="property: value" value="" onSave={add} />
      {matches.length === 0 && <p className="faint small">No rule matches this element yet.</p>}
      {matches.map(({ rule, declarations }) => (
        <div key={rule.id} className="rule" data-target={styling.isTarget(rule) || undefined}>
          <div className="row">
            <button type="button" className="grow truncate mono" title={rule.selector} disabled={rule.id === INLINE} onClick={() => editRule(styling, rule)}>{rule.selector}</button>
            <span className="faint truncate">{conditionsOf(styling, rule) || sheets.find(({ id }) => id === rule.sheetId)?.slug}</span>
          </div>
          <ul className="mono">
            {declarations.map((declaration, index) => {
              const { name, value, important } = declaration;
              const Line = winners.has(declaration) || name.startsWith("--") ? "span" : "s";
              return (
                <li key={index}>
                  <Line className="grow"><b>{name}</b>: {value}{important && " !important"}</Line>
                  {styling.isTarget(rule) && <Button className="icon-button" variant="ghost" size="sm" icon={X} aria-label={`Remove ${name}`} onClick={() => styling.set({ [name]: "" })} />}
                </li>
              );
            })}
          </ul>
        </div>
      ))}
    </>
  );
}
