// The styles of one element, section by section.

import { memo, type ReactNode, useEffect, useMemo, useRef, useState } from "react";

import { isFrozen, type TreeNode, useEditor } from "../../canvas";
import { useAfterPaint } from "../../canvas/model/after-paint";
import { Loading } from "../../kit";
import { useStore } from "../../kit/store";
import { Section } from "../controls/Section";
import { matchesSafely } from "../css/cascade";
import { useConditions } from "../css/conditions";
import type { SheetIndex } from "../css/rules";
import { inState, type State, STATES } from "../css/syntax";
import { tokensOf } from "../css/tokens";
import { Background, Borders, Effects, Position, Size, Typography } from "./appearance";
import { InParent, Layout } from "./Layout";
import { Rules } from "./Rules";
import { Selector } from "./Selector";
import { Spacing } from "./Spacing";
import { Styling, StylingContext, useStyling } from "./styling";
import { classSelector, defaultSelector, plainClassesOf } from "./target";

const TRAILING_STATE = new RegExp(`^([^,]+):(${STATES.join("|")})$`);

interface Chosen {
  nodeId: string;
  selector?: string;
  state?: State;
}

export const StylePanel = memo(function StylePanel({ node, sheets }: { node: TreeNode; sheets: SheetIndex[] }) {
  const editor = useEditor();
  const breakpoint = useStore(editor.breakpoint);
  const surface = useStore(editor.surfaces).get(breakpoint.id);
  // The canvas shows a change first, and the controls follow.
  const painted = useAfterPaint(editor.rendering.state, { isSlow: true });
  const breakpoints = useStore(editor.breakpoints);
  const [last, setChosen] = useState<Chosen>();
  const conditions = useConditions(surface);
  const tokens = useMemo(() => tokensOf(sheets, surface?.window), [sheets, surface, painted, conditions]);

  const previous = useRef<Styling>(undefined);
  const current = useMemo(() => {
    if (!surface) return undefined;
    const { selector: wanted, state } = last?.nodeId === node.id ? last : ({} as Partial<Chosen>);
    const usual = defaultSelector(node, sheets, surface.document);
    const element = node.kind === "root" ? surface.document.body : surface.find(node.id);
    const stillApplies = (selector: string) => plainClassesOf(node).map(classSelector).includes(selector) || (!!element && matchesSafely(element, inState(selector, state)));
    const own = wanted && wanted !== usual.selector && stillApplies(wanted) ? { selector: wanted, isDefault: false } : { ...usual, isDefault: true };
    const choose = (given: string) => {
      const [, selector = given, named] = TRAILING_STATE.exec(given) ?? [];
      setChosen({ nodeId: node.id, selector, state: STATES.find((known) => known === named) ?? (/^[.\w-]+$/.test(given) ? state : undefined) });
    };
    const next = new Styling({ editor, surface, node, sheets, tokens, breakpoints, target: { ...own, state, breakpoint }, choose });
    // Most paints change nothing of this element's styles, and then no control is drawn again.
    return previous.current?.isAsGoodAs(next) ? previous.current : next;
  }, [editor, surface, node, sheets, tokens, breakpoints, breakpoint, last, conditions]);

  // While another breakpoint's frame loads, the controls stay, and so does the place to which they were scrolled.
  const styling = (previous.current = current ?? previous.current);

  const stateCss = current?.stateCss;
  useEffect(() => {
    if (!stateCss) return;
    surface?.override("state", stateCss);
    return () => surface?.override("state", "");
  }, [surface, stateCss]);

  if (!styling) return <Loading />;
  const { target } = styling.scene;
  return (
    <StylingContext value={styling}>
      <div inert={!current}>
        <Selector onState={(state) => setChosen({ nodeId: node.id, selector: target.selector, state })} />
        {target.newClass && isFrozen(editor.nodes, node) ? <p className="inspector-note">Unlock this element to give it a class of its own.</p> : SECTIONS}
      </div>
    </StylingContext>
  );
});

/** Dots on its title show that it holds values, even while it is closed. */
function Styles({ title, holds, startsClosed, children }: { title: string; holds: RegExp; startsClosed?: boolean; children: ReactNode }) {
  const styling = useStyling();
  const claims = [...styling.cascade.claims].flatMap(([longhand, claims]) => (holds.test(longhand) ? claims : []));
  const isHere = ({ rule }: (typeof claims)[number]) => styling.isTarget(rule);
  const dots = (
    <span className="origin-dots" aria-hidden>
      {claims.some((claim) => !isHere(claim)) && <i data-origin="elsewhere" />}
      {claims.some(isHere) && <i data-origin="here" />}
    </span>
  );
  return <Section title={title} startsClosed={startsClosed} aside={dots}>{children}</Section>;
}

function Child() {
  const styling = useStyling();
  const around = styling.computed("display", styling.element.parentElement);
  if (!/flex|grid/.test(around)) return null;
  const isGrid = around.includes("grid");
  return <Styles title={isGrid ? "Grid child" : "Flex child"} holds={/^(flex-(grow|shrink)|order|align-self|grid-(column|row))/} startsClosed><InParent isGrid={isGrid} /></Styles>;
}

function MatchingRules() {
  return <Section title="Matching rules" startsClosed aside={<span className="faint small">{useStyling().cascade.matches.length}</span>}><Rules /></Section>;
}

const SECTIONS = (
  <>
    <Styles title="Layout" holds={/^(display|flex-(direction|wrap)|grid-template|justify|align-items)|gap$/}><Layout /></Styles>
    <Child />
    <Styles title="Spacing" holds={/^(margin|padding)/}><Spacing /></Styles>
    <Styles title="Size" holds={/^((min-|max-)?(width|height)|aspect|overflow-[xy]|object)/}><Size /></Styles>
    <Styles title="Position" holds={/^(position|top|right|bottom|left|z-index)$/} startsClosed><Position /></Styles>
    <Styles title="Type" holds={/^(font|color$|line-height|letter|text-)/}><Typography /></Styles>
    <Styles title="Background" holds={/^background/}><Background /></Styles>
    <Styles title="Borders" holds={/^border/}><Borders /></Styles>
    <Styles title="Effects" holds={/^(opacity|box-shadow|filter|rotate|scale|translate|transition|cursor)/} startsClosed><Effects /></Styles>
    <MatchingRules />
  </>
);
