// The controls for an element's size, position, type, background, borders and effects.

import { AlignCenter, AlignJustify, AlignLeft, AlignRight, CaseLower, CaseSensitive, CaseUpper, ImagePlus, Italic, Minus, Scan, Strikethrough, Type, Underline } from "lucide-react";
import { useState } from "react";

import { capitalized, IconButton, Segmented } from "../../kit";
import { addressOf } from "../../media/file";
import { ImagePicker } from "../../media/ImagePicker";
import { CORNERS, SIDES } from "../css/longhands";
import { Amount, Choice, Color, Keyword, Row, ValueInput } from "./properties";
import { useKeyword, useReading, useStyling } from "./styling";

const named = (pairs: Record<string, string>) => Object.entries(pairs).map(([label, value]) => ({ label, value }));

export function Size() {
  const isMedia = ["img", "video"].includes(useStyling().element.localName);
  return (
    <>
      <Amount half property="width" label="Width" offers="auto 100% 50% fit-content" tokens="other" />
      <Amount half property="height" label="Height" offers="auto 100% 100vh" />
      <Amount half property="min-width" label="Min W" name="Least width" offers="0 100%" />
      <Amount half property="min-height" label="Min H" name="Least height" offers="0 50vh 100vh" />
      <Amount half property="max-width" label="Max W" name="Most width" offers="none 100% 65ch" tokens="other" />
      <Amount half property="max-height" label="Max H" name="Most height" offers="none 100% 100vh" />
      <Keyword property="aspect-ratio" label="Ratio" offers="auto 1 4/3 3/2 16/9" />
      <Keyword property="overflow" label="Overflow" offers="visible hidden clip auto scroll" />
      {isMedia && <Choice property="object-fit" label="Fit" options={named({ Fill: "fill", Cover: "cover", Contain: "contain" })} />}
    </>
  );
}

export function Position() {
  const isStatic = useKeyword("position") === "static";
  return (
    <>
      <Keyword property="position" label="Position" offers="static relative absolute fixed sticky" />
      {!isStatic && ["top", "bottom", "left", "right"].map((side) => <Amount key={side} half property={side} label={capitalized(side)} offers="auto 0 50%" tokens="space" />)}
      {!isStatic && <Amount property="z-index" label="Z-index" offers="auto 1 10 100" />}
    </>
  );
}

const WEIGHTS = ["Thin", "Extra light", "Light", "Regular", "Medium", "Semibold", "Bold", "Extra bold", "Black"].map((label, index) => ({ label, value: `${index + 1}00`, detail: `${index + 1}00` }));
export const FONT_STACKS = named({
  System: "system-ui, sans-serif",
  Humanist: 'Seravek, "Gill Sans Nova", Ubuntu, Calibri, sans-serif',
  Geometric: 'Avenir, Montserrat, Corbel, "URW Gothic", sans-serif',
  Serif: "Charter, Cambria, Georgia, serif",
  Monospace: "ui-monospace, Menlo, Consolas, monospace",
});
const ALIGNMENTS = [
  { value: "left", label: "Left", icon: AlignLeft },
  { value: "center", label: "Centre", icon: AlignCenter },
  { value: "right", label: "Right", icon: AlignRight },
  { value: "justify", label: "Justified", icon: AlignJustify },
];
const CASES = [
  { value: "none", label: "As typed", icon: Minus },
  { value: "uppercase", label: "Capitals", icon: CaseUpper },
  { value: "capitalize", label: "Title case", icon: CaseSensitive },
  { value: "lowercase", label: "Lower case", icon: CaseLower },
];
const SLANTS = [{ value: "normal", label: "Upright", icon: Type }, { value: "italic", label: "Italic", icon: Italic }];
const LINES = [{ value: "none", label: "No line", icon: Minus }, { value: "underline", label: "Underline", icon: Underline }, { value: "line-through", label: "Struck through", icon: Strikethrough }];

export function Typography() {
  return (
    <>
      <Keyword property="font-family" label="Font" tokens="font" offers={FONT_STACKS} />
      <Amount half property="font-size" label="Size" name="Font size" tokens="text" />
      <Amount half property="font-weight" label="Weight" offers={WEIGHTS} />
      <Amount half property="line-height" label="Height" name="Line height" offers="1 1.2 1.5 1.75" />
      <Amount half property="letter-spacing" label="Spacing" name="Letter spacing" offers="normal -0.02em 0.05em 0.1em" />
      <Color property="color" label="Colour" name="Text colour" />
      <Choice property="text-align" label="Align" name="Align text" options={ALIGNMENTS} aliases={{ start: "left", end: "right" }} />
      <Choice property="text-transform" label="Case" options={CASES} />
      <Choice half property="font-style" label="Style" name="Font style" options={SLANTS} />
      <Choice half property="text-decoration-line" label="Line" options={LINES} />
    </>
  );
}

const GRADIENTS = named({
  "None": "none",
  "Darken downwards": "linear-gradient(transparent, rgb(0 0 0 / 0.6))",
  "Lighten from the top": "linear-gradient(rgb(255 255 255 / 0.35), transparent)",
  "Glow": "radial-gradient(circle at top, rgb(255 255 255 / 0.4), transparent 70%)",
});

export function Background() {
  const styling = useStyling();
  const [isPicking, setPicking] = useState(false);
  const { value, computed } = useReading("background-image");
  const hasImage = (value || computed).includes("url(");
  const pick = styling.scene.editor.can("media.read") && <IconButton size="sm" icon={ImagePlus} label="Choose a background image" onClick={() => setPicking(true)} />;
  const filling: Record<string, string> = hasImage ? {} : { "background-size": "cover", "background-position": "center" };
  return (
    <>
      <Color property="background-color" label="Colour" name="Background colour" />
      <Row property="background-image" label="Image"><ValueInput property="background-image" name="Background image" offers={GRADIENTS} after={pick} /></Row>
      {hasImage && <Choice property="background-size" label="Size" name="Background size" options={named({ Auto: "auto", Cover: "cover", Contain: "contain" })} />}
      {hasImage && <Keyword half property="background-position" label="Anchor" offers="center top bottom left right" />}
      {hasImage && <Keyword half property="background-repeat" label="Tile" offers="no-repeat repeat repeat-x repeat-y" />}
      {isPicking && <ImagePicker onPick={(file) => styling.set({ "background-image": `url("${addressOf(file)}")`, ...filling })} onClose={() => setPicking(false)} />}
    </>
  );
}

const EDGES = [{ value: "border", label: "All" }, ...SIDES.map((side) => ({ value: `border-${side}`, label: capitalized(side) }))];
const STROKES = named({ None: "none", Solid: "solid", Dash: "dashed", Dot: "dotted" });

export function Borders() {
  const styling = useStyling();
  const [edge, setEdge] = useState("border");
  const [byCorner, setByCorner] = useState(() => new Set(CORNERS.map((corner) => styling.read(corner).computed)).size > 1);
  const corners = <IconButton size="sm" icon={Scan} label="Each corner" aria-pressed={byCorner} onClick={() => setByCorner(!byCorner)} />;
  const hasLine = useKeyword(`${edge}-style`) !== "none";
  return (
    <>
      <Row property="border-radius" label="Radius" scrubs><ValueInput property="border-radius" name="Radius" offers="0 4px 8px 16px 999px" tokens="other" steps after={corners} /></Row>
      {byCorner && [0, 1, 3, 2].map((index) => <Amount key={index} half property={CORNERS[index] ?? ""} label={"◜◝◞◟".charAt(index)} name={CORNERS[index]} />)}
      <Segmented size="sm" label="Which border" options={EDGES} value={edge} onChange={setEdge} />
      <Choice property={`${edge}-style`} label="Style" name="Border style" options={STROKES} />
      {hasLine && <Amount key={`${edge}-width`} property={`${edge}-width`} label="Width" name="Border width" offers="1px 2px 4px" />}
      {hasLine && <Color key={edge} property={`${edge}-color`} label="Colour" name="Border colour" />}
    </>
  );
}

const SHADOWS = named({
  None: "none",
  Hairline: "0 0 0 1px rgb(0 0 0 / 0.08)",
  Small: "0 1px 3px rgb(0 0 0 / 0.12)",
  Medium: "0 4px 14px -2px rgb(0 0 0 / 0.14)",
  Large: "0 20px 48px -12px rgb(0 0 0 / 0.25)",
  Inner: "inset 0 2px 6px rgb(0 0 0 / 0.12)",
});
const FILTERS = named({ "None": "none", "Blur": "blur(6px)", "Black and white": "grayscale(1)", "Brighter": "brightness(1.1)", "Darker": "brightness(0.85)" });
const TRANSITIONS = named({ None: "none", Quick: "all 150ms ease", Gentle: "all 300ms ease", Slow: "all 600ms ease" });

function Opacity() {
  const styling = useStyling();
  const { value, computed } = useReading("opacity");
  const amount = Number(/^[\d.]+$/.test(value) ? value : computed || 1);
  const [isMoved, setMoved] = useState(false);
  const save = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    if (isMoved) styling.set({ opacity: currentTarget.value });
    setMoved(false);
  };
  return (
    <Row property="opacity" label="Opacity" scrubs>
      <div className="slider-row">
        <input type="range" aria-label="Opacity slider" min={0} max={1} step={0.01} value={amount} onChange={({ target }) => [setMoved(true), styling.preview({ opacity: target.value })]} onPointerUp={save} onKeyUp={save} onBlur={save} />
        <ValueInput property="opacity" name="Opacity" offers="0 0.25 0.5 0.75 1" steps />
      </div>
    </Row>
  );
}

export function Effects() {
  return (
    <>
      <Opacity />
      <Keyword property="box-shadow" label="Shadow" offers={SHADOWS} />
      <Keyword property="filter" label="Filter" offers={FILTERS} />
      <Amount half property="rotate" label="Rotate" offers="0deg 45deg 90deg 180deg" />
      <Amount half property="scale" label="Scale" offers="0.95 1 1.05" />
      <Keyword property="translate" label="Move" offers={named({ None: "none", Lift: "0 -2px", Centre: "-50% -50%" })} />
      <Keyword property="transition" label="Transition" offers={TRANSITIONS} />
      <Keyword property="cursor" label="Cursor" offers="auto pointer default text not-allowed" />
    </>
  );
}
