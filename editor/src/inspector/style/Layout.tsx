// How an element lays out its children, and how it sits in a flex or grid parent.

import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Minus, Plus } from "lucide-react";

import { IconButton } from "../../kit";
import { wordsOf } from "../css/syntax";
import { Amount, Choice, Keyword, Row, ValueInput } from "./properties";
import { useKeyword, useReading, useStyling } from "./styling";

const DISPLAYS = [{ value: "block", label: "Block" }, { value: "flex", label: "Flex" }, { value: "grid", label: "Grid" }, { value: "none", label: "None" }];
const DIRECTIONS = [
  { value: "row", label: "Row", icon: ArrowRight },
  { value: "column", label: "Column", icon: ArrowDown },
  { value: "row-reverse", label: "Row, reversed", icon: ArrowLeft },
  { value: "column-reverse", label: "Column, reversed", icon: ArrowUp },
];
const WRAPS = [{ value: "nowrap", label: "One line" }, { value: "wrap", label: "Wrap" }];
const PLACES = ["start", "center", "end"];
const MOST_COLUMNS = 12;

export function Layout() {
  const display = useKeyword("display");
  const [isFlex, isGrid] = [display.endsWith("flex"), display.endsWith("grid")];
  const isUsual = DISPLAYS.some(({ value }) => value === display);
  const isColumn = useKeyword("flex-direction").startsWith("column");
  return (
    <>
      <Choice property="display" label="Display" options={DISPLAYS} />
      {!isUsual && <Keyword property="display" label="As" name="Other display" offers="inline inline-block inline-flex inline-grid contents list-item" />}
      {isFlex && <Choice property="flex-direction" label="Direction" options={DIRECTIONS} />}
      {isFlex && <Choice property="flex-wrap" label="Lines" options={WRAPS} />}
      {isGrid && <Columns />}
      {isGrid && <Keyword property="grid-template-rows" label="Rows" offers={["auto", "1fr 1fr", "auto 1fr auto"].map((value) => ({ value }))} />}
      {(isFlex || isGrid) && (
        <>
          <div className="alignment">
            <AlignBox main={isFlex ? "justify-content" : "justify-items"} isFlex={isFlex} isColumn={isFlex && isColumn} />
            {isFlex && <Keyword property="justify-content" label="Justify" offers="flex-start center flex-end space-between space-around space-evenly" />}
            {isGrid && <Keyword property="justify-items" label="Justify" offers="start center end stretch" />}
            <Keyword property="align-items" label="Align" offers={isFlex ? "flex-start center flex-end stretch baseline" : "start center end stretch baseline"} />
          </div>
          <Gaps isGrid={isGrid} />
        </>
      )}
    </>
  );
}

function Gaps({ isGrid }: { isGrid: boolean }) {
  const [rows, columns] = [useReading("row-gap"), useReading("column-gap")];
  if (!isGrid && rows.value === columns.value) return <Amount property="gap" label="Gap" tokens="space" />;
  return (
    <>
      <Amount property="column-gap" label="Col gap" name="Column gap" tokens="space" />
      <Amount property="row-gap" label="Row gap" name="Row gap" tokens="space" />
    </>
  );
}

/** Nine places for the children, which set both axes at once. */
function AlignBox({ main, isFlex, isColumn }: { main: string; isFlex: boolean; isColumn: boolean }) {
  const styling = useStyling();
  const [along, across] = [useKeyword(main), useKeyword("align-items")].map((keyword) => keyword.replace("flex-", ""));
  const isReversed = useKeyword("flex-direction").endsWith("reverse") && isFlex;
  const spell = (place = "") => (isFlex && place !== "center" ? `flex-${place}` : place);
  return (
    <div className="align-box" role="group" aria-label="Place the children" data-column={isColumn || undefined}>
      {["Top", "Middle", "Bottom"].flatMap((vertical, y) =>
        ["left", "centre", "right"].map((horizontal, x) => {
          const [step, cross] = isColumn ? [y, x] : [x, y];
          const [justify, align] = [PLACES[isReversed ? 2 - step : step], PLACES[cross]];
          const isOn = (along === justify || along?.startsWith("space") || (along === "normal" && justify === "start")) && across === align;
          return <button key={`${x}${y}`} type="button" aria-label={`${vertical} ${horizontal}`} aria-pressed={!!isOn} onClick={() => styling.set({ [main]: spell(justify), "align-items": spell(align) })} />;
        }),
      )}
    </div>
  );
}

function Columns() {
  const styling = useStyling();
  const property = "grid-template-columns";
  const { value, computed } = useReading(property);
  const count = Number(/^repeat\((\d+),/.exec(value)?.[1] ?? wordsOf(computed).length);
  const equal = (columns: number) => `repeat(${columns}, minmax(0, 1fr))`;
  const offers = [
    ...[1, 2, 3, 4].map((columns) => ({ value: equal(columns), label: `${columns} equal` })),
    { value: "2fr 1fr", label: "Wide, then narrow" },
    { value: "repeat(auto-fit, minmax(min(16rem, 100%), 1fr))", label: "As many as fit" },
  ];
  return (
    <>
      <Row property={property} label="Columns">
        <div className="stepper">
          <IconButton size="sm" icon={Minus} label="Fewer columns" onClick={() => styling.set({ [property]: equal(Math.max(1, count - 1)) })} />
          <span className="tracks" role="img" aria-label={`${count} columns`}>{Array.from({ length: Math.min(count, MOST_COLUMNS) }, (_, index) => <i key={index} />)}</span>
          <IconButton size="sm" icon={Plus} label="More columns" onClick={() => styling.set({ [property]: equal(Math.min(MOST_COLUMNS, count + 1)) })} />
        </div>
      </Row>
      <div className="property"><span /><ValueInput property={property} name="Column sizes" offers={offers} /></div>
    </>
  );
}

export function InParent({ isGrid }: { isGrid: boolean }) {
  const spans = ["auto", "span 2", "span 3", "1 / -1"].map((value) => ({ value }));
  return (
    <>
      {isGrid && <Keyword half property="grid-column" label="Column" offers={spans} />}
      {isGrid && <Keyword half property="grid-row" label="Row" offers={spans} />}
      {!isGrid && <Amount half property="flex-grow" label="Grow" offers="0 1" />}
      {!isGrid && <Amount half property="flex-shrink" label="Shrink" offers="0 1" />}
      <Keyword half property="align-self" label="Align" name="Align itself" offers="auto start center end stretch" />
      <Amount half property="order" label="Order" offers="-1 0 1" />
    </>
  );
}
