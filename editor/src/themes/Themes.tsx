// The themes, each shown on the site's own home page. Applying one changes the draft.

import "../pages/page-card.css";
import "./themes.css";

import { Globe } from "lucide-react";
import { useState } from "react";

import { Screen } from "../app";
import { command, type ToolOutput, touchesKind, undoOf, useCan, useQuery } from "../data";
import { Button, Chip, Loaded, Notice, Segmented, toast, toastError } from "../kit";
import { usePages } from "../pages/list";
import Miniature from "../pages/Miniature";
import { openPublish } from "../publish/open";

type Theme = ToolOutput<"admin_preview_themes">["themes"][number];
type Scheme = (typeof SCHEMES)[number]["value"];

const SCHEMES = [{ value: "light", label: "Light" }, { value: "dark", label: "Dark" }] as const;
const SWATCHES = ["--background", "--surface", "--foreground", "--primary", "--accent"];
const ON_STYLES = { on: touchesKind("stylesheet") };

export default function Themes() {
  const gallery = useQuery("admin_preview_themes", {}, ON_STYLES);
  const documents = usePages().data?.documents.filter(({ kind, status }) => kind === "page" && status !== "deleted");
  const home = documents?.find(({ slug }) => slug === "index") ?? documents?.[0];
  const [scheme, setScheme] = useState<Scheme>("light");
  const [applying, setApplying] = useState<string>();
  const [changedSheet, setChangedSheet] = useState<string>();
  const can = useCan();

  async function apply({ id, name }: Theme) {
    setApplying(id);
    try {
      const { seq, stylesheetId } = await command("apply_theme", { theme: id });
      setChangedSheet(stylesheetId);
      toast(`Applied ${name} to the draft`, { description: "Visitors see it once it is published.", action: undoOf(seq) });
    } catch (error) {
      toastError(error);
    }
    setApplying(undefined);
  }

  const actions = (
    <>
      <Segmented label="Preview in" options={SCHEMES} value={scheme} onChange={setScheme} />
      {changedSheet && can("pages.publish") && <Button variant="primary" icon={Globe} onClick={() => openPublish([changedSheet])}>Publish</Button>}
    </>
  );
  return (
    <Screen title="Themes" description="A theme sets colours, type and shapes. Your pages and your own rules stay as they are." actions={actions}>
      <Loaded query={gallery}>
        {({ themes, isThemeable }) => (
          <>
            {!isThemeable && <Notice tone="warning">This site's styles do not use tokens such as <code>var(--background)</code> and <code>var(--primary)</code>, so a theme will not change its look until they do.</Notice>}
            <ul className="page-cards themes" aria-label="Themes">
              {themes.map((theme) => <ThemeCard key={theme.id} theme={theme} scheme={scheme} pageId={isThemeable ? home?.id : undefined} busy={applying === theme.id} onApply={() => void apply(theme)} />)}
            </ul>
          </>
        )}
      </Loaded>
    </Screen>
  );
}

interface ThemeCardProps {
  theme: Theme;
  scheme: Scheme;
  /** The page to show it on. Without one, it shows a sample of its type. */
  pageId?: string;
  busy: boolean;
  onApply: () => void;
}

function ThemeCard({ theme, scheme, pageId, busy, onApply }: ThemeCardProps) {
  const tokens = { ...theme.light, ...theme[scheme] };
  const css = `:root { color-scheme: ${scheme}; ${Object.entries(tokens).map(([name, value]) => `${name}: ${value};`).join(" ")} }`;
  return (
    <li className="card page-card theme-card" aria-label={theme.name} aria-current={theme.current}>
      <div className="page-picture" inert>
        {pageId ? <Miniature documentId={pageId} width={1200} css={css} /> : <div className="theme-sample" style={tokens}>{theme.name}</div>}
      </div>
      <div className="theme-caption">
        <h2>{theme.name}</h2>
        <span className="theme-swatches" aria-hidden>{SWATCHES.map((name) => <i key={name} style={{ background: tokens[name] }} />)}</span>
        {theme.current ? <Chip tone="accent" dot>In use</Chip> : <Button size="sm" busy={busy} aria-label={`Apply ${theme.name}`} onClick={onApply}>Apply</Button>}
        <p className="faint small">{theme.description}</p>
      </div>
    </li>
  );
}
