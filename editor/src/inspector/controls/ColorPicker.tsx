// A swatch that opens a colour picker, with the site's colours and their shades.

import { type CSSProperties, useState } from "react";
import { HexAlphaColorPicker } from "react-colorful";

import { Popover } from "../../kit";
import { referenceTo, type Token } from "../css/tokens";
import { hexOf } from "../css/values";

export function Swatch({ color }: { color: string }) {
  return <span className="swatch" style={{ "--swatch": color } as CSSProperties} />;
}

interface ColorPickerProps {
  label: string;
  value: string;
  /** The value with its tokens filled in. */
  resolved: string;
  tokens?: readonly Token[];
  disabled?: boolean;
  onPreview: (value?: string) => void;
  onPick: (value: string) => void;
}

export function ColorPicker(props: ColorPickerProps) {
  const { label, resolved, disabled, onPreview } = props;
  return (
    <Popover label={label} side="bottom" onOpenChange={() => onPreview()} trigger={<button type="button" className="swatch-button" aria-label={`Pick ${label.toLowerCase()}`} disabled={disabled}><Swatch color={resolved} /></button>}>
      <Palette {...props} />
    </Popover>
  );
}

function Palette({ value, resolved, tokens = [], onPreview, onPick }: ColorPickerProps) {
  const [hex, setHex] = useState(() => hexOf(resolved).replace(/^(#.{6})00$/, "$1"));
  const [pointed, setPointed] = useState<Token>();
  const colors = tokens.filter(({ kind }) => kind === "color");
  const isChosen = (token: Token) => value === referenceTo(token);
  const [family, setFamily] = useState(() => colors.find((color) => [color, ...color.shades].some(isChosen)));

  function point(token?: Token) {
    setPointed(token);
    onPreview(token && referenceTo(token));
  }
  const button = (token: Token) => (
    <button
      key={token.name}
      type="button"
      aria-label={token.name}
      aria-pressed={isChosen(token)}
      onPointerEnter={() => point(token)}
      onClick={() => {
        if (colors.includes(token)) setFamily(token);
        setHex(hexOf(token.resolved));
        onPick(referenceTo(token));
      }}
    >
      <Swatch color={token.resolved} />
    </button>
  );
  return (
    <div className="color-picker">
      <HexAlphaColorPicker color={hex} onChange={(next) => [setHex(next), onPreview(next)]} onChangeEnd={onPick} />
      {colors.length > 0 && (
        <div className="color-tokens" onPointerLeave={() => point()}>
          <p className="row small"><strong className="grow">Site colours</strong><span className="faint mono truncate">{pointed?.name ?? hex}</span></p>
          <div className="swatches">{colors.map(button)}</div>
          {!!family?.shades.length && <div className="shades" role="group" aria-label={`Shades of ${family.name}`}>{family.shades.map(button)}</div>}
        </div>
      )}
    </div>
  );
}
