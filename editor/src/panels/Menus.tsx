// The site's menus and their items.

import { ArrowDown, ArrowUp, FileText, IndentDecrease, IndentIncrease, Link2, ListTree, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Panel } from "../canvas";
import { addressOf } from "../canvas/text/formatting";
import { command, refreshQueries, send, type ToolOutput, touchesKind, useQuery } from "../data";
import { Combo } from "../inspector/controls/Combo";
import { Section } from "../inspector/controls/Section";
import { refuse } from "../inspector/controls/typed";
import { Button, Empty, Field, FormDialog, IconButton, Input, Loaded, MenuItem, MenuSeparator, RowMenu } from "../kit";
import { usePages } from "../pages/list";
import { changesAt, itemsOf, type Line, linesOf } from "./menu-items";
import "../inspector/inspector.css";
import "./panels.css";

type SiteMenu = ToolOutput<"site_list_menus">["menus"][number];

const ON_MENUS = { on: touchesKind("menu", "page") };
const MOVES = [["up", "Move up", ArrowUp], ["down", "Move down", ArrowDown], ["in", "Put under the previous", IndentIncrease], ["out", "Move out", IndentDecrease]] as const;

export default function Menus() {
  const menus = useQuery("site_list_menus", {}, ON_MENUS);
  const [dialog, setDialog] = useState<ReactNode>();
  const onClose = () => setDialog(undefined);

  async function create(slug: string, locale: string) {
    if (menus.data?.menus.some((menu) => menu.slug === slug && (menu.locale ?? "") === locale)) throw new Error(`There is a menu “${slug}” already.`);
    await command("site_set_menu", { slug, locale, items: [], baseSeq: menus.data?.seq });
  }
  const add = () => setDialog(
    <FormDialog title="New menu" description="A loop over the menu shows its links." submitLabel="Create menu" onClose={onClose} action={(value) => create(value("slug").trim(), value("locale").trim())}>
      <Field label="Name" hint="Such as main or footer."><Input name="slug" required autoComplete="off" spellCheck={false} /></Field>
      <Field label="Language" hint="Leave it empty for every language."><Input name="locale" autoComplete="off" spellCheck={false} /></Field>
    </FormDialog>,
  );
  const remove = ({ slug, locale }: SiteMenu) => setDialog(
    <FormDialog danger title={`Delete the menu “${slug}”?`} description="It goes from the live site too. Its history is kept." submitLabel="Delete" onClose={onClose} action={() => command("site_set_menu", { slug, locale: locale ?? undefined, delete: true, baseSeq: menus.data?.seq })} />,
  );

  return (
    <Panel title="Menus" actions={<IconButton size="sm" icon={Plus} label="New menu" onClick={add} />}>
      <div className="inspector">
        <Loaded query={menus}>
          {({ menus, seq }) =>
            menus.length === 0
              ? <Empty icon={ListTree} title="No menus yet" action={<Button onClick={add}>Add a menu</Button>}>A menu's links follow their pages when these move.</Empty>
              : menus.map((menu) => (
                <Section key={menu.id} title={menu.locale ? `${menu.slug} (${menu.locale})` : menu.slug} aside={<RowMenu label={`Actions for the menu ${menu.slug}`}><MenuItem danger icon={Trash2} onSelect={() => remove(menu)}>Delete…</MenuItem></RowMenu>}>
                  <Items menu={menu} baseSeq={seq} />
                </Section>
              ))}
        </Loaded>
      </div>
      {dialog}
    </Panel>
  );
}

function Items({ menu, baseSeq }: { menu: SiteMenu; baseSeq: number }) {
  const pages = usePages().data?.documents.filter(({ kind, path }) => kind === "page" && path) ?? [];
  // A change builds on the last one, saved or not.
  const [unsaved, setUnsaved] = useState<Line[]>();
  const lines = unsaved ?? linesOf(menu.items);
  const suggestions = () => pages.map(({ path, title }) => ({ value: path ?? "", label: title, detail: path ?? "", lead: <FileText aria-hidden /> }));

  function save(next: Line[]) {
    setUnsaved(next);
    const sent = send("site_set_menu", { slug: menu.slug, locale: menu.locale ?? undefined, items: itemsOf(next) }, { baseSeq });
    // The outbox has told the user of a refusal.
    void sent.then(refreshQueries, () => {}).finally(() => setUnsaved((now) => (now === next ? undefined : now)));
  }

  function add(typed: string) {
    const [page, url] = [pages.find(({ path }) => path === typed.trim()), addressOf(typed)];
    if (!url) return refuse("Choose a page, or give an address that runs no script");
    return save([...lines, page ? { depth: 0, page: page.id } : { depth: 0, url, label: url.replace(/^\w+:(\/\/)?/, "") }]);
  }

  return (
    <>
      <ul className="menu-lines">
        {lines.map((line, index) => {
          const page = pages.find(({ id }) => id === line.page);
          const [name, changes] = [line.label ?? page?.title ?? "Entry", changesAt(lines, index)];
          return (
            <li key={index} style={{ marginLeft: line.depth * 14 }} title={page?.path ?? line.url}>
              <Combo aria-label={`Label of ${name}`} value={name} before={line.page ? <FileText aria-hidden /> : <Link2 aria-hidden />} onSave={(label) => save(lines.with(index, { ...line, label: label.trim() || undefined }))} />
              <RowMenu label={`Actions for ${name}`}>
                {MOVES.map(([move, label, icon]) => <MenuItem key={move} icon={icon} disabled={!changes[move]} onSelect={() => save(changes[move] ?? lines)}>{label}</MenuItem>)}
                <MenuSeparator />
                <MenuItem danger icon={Trash2} onSelect={() => save(changes.remove ?? lines)}>Remove</MenuItem>
              </RowMenu>
            </li>
          );
        })}
      </ul>
      <Combo aria-label={`Add to ${menu.slug}`} placeholder="Add a page or an address" value="" before={<Plus aria-hidden />} suggestions={suggestions} opensOnClick needsEnter onSave={add} />
    </>
  );
}
