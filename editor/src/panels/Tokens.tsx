// The site's design tokens: colours with their shades and dark values, fonts, and the fluid scales.

import { Moon, Plus, Sun, Trash2 } from "lucide-react";
import { useMemo, useState } from "react";

import { type Editor, Panel, useEditor } from "../canvas";
import { ColorPicker, Swatch } from "../inspector/controls/ColorPicker";
import { Combo } from "../inspector/controls/Combo";
import { Section } from "../inspector/controls/Section";
import { refuse } from "../inspector/controls/typed";
import { useConditions } from "../inspector/css/conditions";
import { useSheets } from "../inspector/css/sheets";
import { type Token, type TokenKind, tokensOf } from "../inspector/css/tokens";
import { readValue } from "../inspector/css/values";
import { FONT_STACKS } from "../inspector/style/appearance";
import { previewsOf } from "../inspector/style/previews";
import { summaryOf } from "../inspector/style/properties";
import { Button, Field, FormDialog, IconButton, Input, Loaded, MenuItem, RowMenu, toast } from "../kit";
import { useStore } from "../kit/store";
import "../inspector/inspector.css";
import "./panels.css";

const DARK = "(prefers-color-scheme: dark)";

const place = ({ sheetId }: Token, isDark: boolean) => ({ stylesheet: sheetId, selector: ":root", ...(isDark ? { media: DARK } : { narrower: [DARK] }) });

function unsaved({ name, darkValue }: Token, value: string, isDark: boolean) {
  const query = isDark ? DARK : darkValue ? `not ${DARK}` : "all";
  return { place: "tokens", values: {}, css: value && `@media ${query} { :root { --${name}: ${value} } }` };
}

function setToken(editor: Editor, token: Token, value: string, isDark = false, options?: { baseSeq: number }) {
  return previewsOf(editor).until(unsaved(token, value, isDark), editor.run("editor_set_style", { ...place(token, isDark), values: { [`--${token.name}`]: value } }, options));
}

export default function Tokens() {
  const editor = useEditor();
  const sheets = useSheets();
  const [surface] = useStore(editor.surfaces).values();
  const [painted, conditions] = [useStore(editor.rendering.state), useConditions(surface)];
  const tokens = useMemo(() => tokensOf(sheets.data ?? [], surface?.window), [sheets.data, surface, painted, conditions]);
  const [adding, setAdding] = useState<"colour" | "font">();
  const of = (kind: TokenKind) => tokens.filter((token) => token.kind === kind);
  const add = (what: "colour" | "font") => <IconButton size="sm" icon={Plus} label={`New ${what}`} onClick={() => setAdding(what)} />;
  const others = of("other");
  return (
    <Panel title="Design tokens">
      <div className="inspector">
        <Loaded query={sheets}>
          {() => (
            <>
              <Section title="Colours" aside={add("colour")}>
                {of("color").map((token) => <Colour key={token.name} token={token} tokens={tokens} />)}
                {of("color").length === 0 && <p className="faint small">Name a colour once, use it anywhere, and change it here.</p>}
              </Section>
              <Section title="Fonts" aside={add("font")}>
                {of("font").map((token) => <Plain key={token.name} token={token} />)}
                {of("font").length === 0 && <p className="faint small">Such as one for headings and one for text.</p>}
              </Section>
              <Scale kind="text" title="Text sizes" steps={of("text")} />
              <Scale kind="space" title="Spaces" steps={of("space")} />
              {others.length > 0 && <Section title="Other" startsClosed>{others.map((token) => <Plain key={token.name} token={token} />)}</Section>}
            </>
          )}
        </Loaded>
      </div>
      {adding && <NewToken what={adding} taken={tokens} onClose={() => setAdding(undefined)} />}
    </Panel>
  );
}

function TokenMenu({ token }: { token: Token }) {
  const editor = useEditor();
  async function remove() {
    const values = Object.fromEntries([token, ...token.shades].map(({ name }) => [`--${name}`, ""]));
    const removed = await editor.run("batch", { calls: [false, true].map((isDark) => ({ tool: "editor_set_style", arguments: { ...place(token, isDark), values } })) });
    if (removed) toast(`Deleted --${token.name}`, { description: "Rules that use it now have no value.", action: { label: "Undo", run: () => void editor.run("history_revert", { seqs: [removed.seq] }) } });
  }
  return <RowMenu label={`Actions for ${token.name}`}><MenuItem danger icon={Trash2} onSelect={() => void remove()}>Delete</MenuItem></RowMenu>;
}

function Colour({ token, tokens }: { token: Token; tokens: Token[] }) {
  const editor = useEditor();
  const field = (isDark: boolean) => {
    const [value, label, Icon] = isDark ? [token.darkValue ?? "", `${token.name} in the dark`, Moon] : [token.value, token.name, Sun];
    const picker = (
      <ColorPicker
        label={label}
        value={value}
        resolved={value && !value.includes("var(") ? value : token.resolved}
        onPreview={(next) => previewsOf(editor).drag(next ? unsaved(token, next, isDark) : undefined)}
        onPick={(next) => void setToken(editor, token, next, isDark)}
      />
    );
    const save = (typed: string, options: { baseSeq: number }) => {
      const next = readValue("color", typed, tokens.filter((other) => other !== token));
      return next === undefined || (!isDark && !next) ? refuse(`“${typed}” is not a colour`) : setToken(editor, token, next, isDark, options);
    };
    return <Combo aria-label={label} title={value} value={value} placeholder="Same" before={picker} after={<Icon aria-hidden />} onSave={save} />;
  };
  return (
    <div className="token-row">
      <div className="row">
        <span className="grow truncate">{token.name}</span>
        {token.shades.length > 0 && <span className="token-shades" role="img" aria-label={`${token.shades.length} shades`}>{token.shades.map(({ name, resolved }) => <Swatch key={name} color={resolved} />)}</span>}
        <TokenMenu token={token} />
      </div>
      <div className="token-pair">{field(false)}{field(true)}</div>
    </div>
  );
}

function Plain({ token }: { token: Token }) {
  const editor = useEditor();
  const isFont = token.kind === "font";
  return (
    <div className="token-row">
      <div className="row">
        <span className="grow truncate">{token.name}</span>
        {isFont && <span className="token-sample" style={{ fontFamily: token.resolved }} aria-hidden>Aa Gg 12</span>}
        <TokenMenu token={token} />
      </div>
      <Combo aria-label={token.name} value={token.value} suggestions={isFont ? () => FONT_STACKS : undefined} onSave={(typed, options) => (typed.trim() ? setToken(editor, token, typed, false, options) : refuse("A token needs a value"))} />
    </div>
  );
}

/** The pixels at each end of a fluid size. */
function endsOf(token?: Token): number[] {
  const rems = [...(token?.value.matchAll(/([\d.]+)rem(?! \+)/g) ?? [])].map(([, rem]) => Number(rem) * 16);
  return [rems[0] ?? 16, rems.at(-1) ?? 18];
}

function Scale({ kind, title, steps }: { kind: "text" | "space"; title: string; steps: Token[] }) {
  const editor = useEditor();
  const step = (name: string) => steps.find((token) => token.name === `${kind}-${name}`);
  const [[min = 16, max = 18], [next = 16]] = [endsOf(step("m")), endsOf(step("l"))];
  const round = (number: number) => Number(number.toFixed(3));
  const scale = { min: round(min), max: round(max), ratio: round(next / min) };
  const save = (given: Partial<typeof scale>, options?: { baseSeq: number }) => editor.run("site_set_scale_tokens", { [kind]: given }, options);
  if (!step("m") || !step("l")) return <Section title={title}><Button size="sm" icon={Plus} onClick={() => void save({})}>Add a fluid scale</Button></Section>;
  return (
    <Section title={title}>
      <div className="scale-fields">
        {([["min", "Phone"], ["max", "Desktop"], ["ratio", "Ratio"]] as const).map(([key, label]) => (
          <Field key={key} label={label}>
            <Combo aria-label={key === "ratio" ? undefined : `${label} size`} inputMode="decimal" value={String(scale[key])} onSave={(typed, options) => (Number.parseFloat(typed) >= 1 ? save({ ...scale, [key]: Number.parseFloat(typed) }, options) : refuse("Give a number from 1 up"))} />
          </Field>
        ))}
      </div>
      <ul className="scale">
        {steps.map((token) => (
          <li key={token.name}>
            <code>{token.name.slice(kind.length + 1)}</code>
            <span className="grow truncate" aria-hidden>{kind === "text" ? <span style={{ fontSize: Math.min(endsOf(token)[1] ?? 16, 44) }}>Ag</span> : <i style={{ width: endsOf(token)[1] }} />}</span>
            <span className="faint">{summaryOf(token.value)}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function NewToken({ what, taken, onClose }: { what: "colour" | "font"; taken: Token[]; onClose: () => void }) {
  const editor = useEditor();
  async function create(name: string, value: string, darkValue: string) {
    const slug = name.trim().toLowerCase().replaceAll(/\s+/g, "-");
    if (taken.some((token) => token.name === (what === "font" ? `font-${slug}` : slug))) throw new Error(`There is a ${what} “${slug}” already.`);
    if (what === "font") await editor.run("site_set_scale_tokens", { fonts: [{ slug, family: value }] }, { quiet: true });
    else await editor.run("site_set_color_tokens", { tokens: [{ slug, lightValue: value, darkValue: darkValue || undefined }] }, { quiet: true });
  }
  return (
    <FormDialog title={`New ${what}`} description={what === "colour" && "It comes with ten shades."} submitLabel={`Add ${what}`} onClose={onClose} action={(value) => create(value("name"), value("value"), value("dark"))}>
      <Field label="Name"><Input name="name" placeholder={what === "font" ? "heading" : "accent"} required autoComplete="off" /></Field>
      <Field label={what === "font" ? "Families" : "Colour"}><Input name="value" defaultValue={what === "font" ? FONT_STACKS[0]?.value : "#3f51d9"} required autoComplete="off" /></Field>
      {what === "colour" && <Field label="In dark mode" hint="Leave it empty to keep the same."><Input name="dark" autoComplete="off" /></Field>}
    </FormDialog>
  );
}
