// The controls for one CSS property: an amount, a colour, a keyword, a row of choices.

import { RotateCcw } from "lucide-react";
import { memo, type ReactNode, useCallback, useLayoutEffect, useRef } from "react";

import { type Option, Segmented } from "../../kit";
import { ColorPicker, Swatch } from "../controls/ColorPicker";
import { Combo, type ComboProps, type Suggestion } from "../controls/Combo";
import { refuse } from "../controls/typed";
import { referenceTo, type TokenKind, tokenIn } from "../css/tokens";
import { isAmount, readValue, stepped } from "../css/values";
import { OriginLabel, OriginNote } from "./Origin";
import { useKeyword, useReading, useStyling } from "./styling";

interface Named {
  property: string;
  label: string;
  /** For a screen reader, where the label needs its neighbours to make sense. */
  name?: string;
  /** Takes half a row. */
  half?: boolean;
}

interface Offers {
  tokens?: TokenKind;
  /** Keywords with spaces between, or whole suggestions. */
  offers?: string | Suggestion[];
}

export function Row({ half, children, ...label }: Named & { scrubs?: boolean; children: ReactNode }) {
  return <div className="property" data-half={half || undefined}><OriginLabel {...label} />{children}</div>;
}

interface InputProps extends Offers, Partial<ComboProps> {
  property: string;
  name: string;
  /** The arrow keys change its number. */
  steps?: boolean;
  /** Leaves out "px" and "space-". */
  short?: boolean;
}

export function ValueInput({ property, name, tokens: kind, offers = [], steps, short, ...rest }: InputProps) {
  const styling = useStyling();
  const { origin, value, computed, own } = useReading(property);
  const { tokens } = styling.scene;
  const token = tokenIn(value);
  const brief = (text: string) => (short ? text.replace(/(?<=^[-\d.]+)px$|^space-(?=\d?[a-z]+$)/, "") : text);
  const isKnown = (name?: string) => tokens.some((known) => known.name === name || known.shades.some((shade) => shade.name === name));
  const meaning = (text: string) => readValue(property, text, tokens) ?? (isKnown(`${kind}-${text}`) ? referenceTo({ name: `${kind}-${text}` }) : undefined);

  const suggestions = (): Suggestion[] => [
    ...(own ? [{ value: "", label: "Reset", lead: <RotateCcw aria-hidden /> }] : []),
    ...(typeof offers === "string" ? offers.split(" ").map((value) => ({ value })) : offers),
    ...tokens
      .filter((token) => token.kind === kind && CSS.supports(property, token.resolved))
      .map((token) => ({ value: referenceTo(token), label: token.name, detail: kind === "color" ? undefined : summaryOf(token.resolved), lead: kind === "color" ? <Swatch color={token.resolved} /> : <i className="token-mark" /> })),
  ];
  return (
    <Combo
      aria-label={name}
      data-origin={origin}
      data-token={isKnown(token) || undefined}
      title={value || undefined}
      value={token && isKnown(token) ? brief(token) : brief(value)}
      placeholder={brief(computed)}
      suggestions={suggestions}
      heading={rest.opensOnClick && <OriginNote property={property} />}
      onPreview={(text) => {
        const next = text && meaning(text);
        styling.preview(next ? { [property]: next } : undefined);
      }}
      onStep={steps ? (text, count) => stepped(property, meaning(text) ?? "", computed, count) : undefined}
      onSave={(text, options) => {
        const next = meaning(text);
        return next === undefined ? refuse(`“${text}” is not a value for ${property}`) : styling.set({ [property]: next }, options);
      }}
      {...rest}
    />
  );
}

/** A fluid size as its range in pixels, and a list of fonts as its first. */
export function summaryOf(value: string): string {
  const [, ...ends] = /^clamp\(([\d.]+)rem,.*, ([\d.]+)rem\)$/.exec(value) ?? [];
  if (ends.length > 0) return ends.map((rem) => Math.round(Number(rem) * 16)).join("–");
  return isAmount(value) ? value : (value.split(",")[0] ?? "").replaceAll(/["']/g, "");
}

export function Amount({ tokens, offers, ...named }: Named & Offers) {
  return <Row {...named} scrubs><ValueInput property={named.property} name={named.name ?? named.label} tokens={tokens} offers={offers} steps /></Row>;
}

export function Keyword({ tokens, offers, ...named }: Named & Offers) {
  return <Row {...named}><ValueInput property={named.property} name={named.name ?? named.label} tokens={tokens} offers={offers} /></Row>;
}

export function Color(named: Named) {
  const { property, label, name = label } = named;
  const styling = useStyling();
  const { value, computed } = useReading(property);
  const { tokens } = styling.scene;
  const resolved = value.replaceAll(/var\((--[^\s,)]+)\)/g, (_, token: string) => styling.computed(token));
  const picker = (
    <ColorPicker
      label={name}
      value={value}
      resolved={CSS.supports("color", resolved) && !/var\(|currentcolor|inherit/i.test(resolved) ? resolved : computed}
      tokens={tokens}
      onPreview={(next) => styling.preview(next ? { [property]: next } : undefined)}
      onPick={(next) => styling.set({ [property]: next })}
    />
  );
  return <Row {...named}><ValueInput property={property} name={name} tokens="color" offers="transparent currentColor" before={picker} /></Row>;
}

const SteadySegmented = memo(Segmented<string>);

export function Choice({ options, aliases, ...named }: Named & { options: readonly Option<string>[]; aliases?: Record<string, string> }) {
  const styling = useStyling();
  const { property } = named;
  const keyword = useKeyword(property);
  // Its buttons are slow to draw, and most look the same from one selection to the next.
  const latest = useRef(styling);
  useLayoutEffect(() => void (latest.current = styling));
  const choose = useCallback((value: string) => latest.current.set({ [property]: value }), [property]);
  return (
    <Row {...named}>
      <SteadySegmented size="sm" label={named.name ?? named.label} options={options} value={aliases?.[keyword] ?? keyword} onChange={choose} />
    </Row>
  );
}
