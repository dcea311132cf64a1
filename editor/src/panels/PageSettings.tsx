// The open document's settings, and how it shows in search results and shared links.

import { ImagePlus, X } from "lucide-react";
import { useState } from "react";

import { Panel, textOf, useDraft, useEditor } from "../canvas";
import { type ToolInput, useSession } from "../data";
import { Combo } from "../inspector/controls/Combo";
import { Section } from "../inspector/controls/Section";
import { TextBox } from "../inspector/controls/TextBox";
import { refuse } from "../inspector/controls/typed";
import { Button, Field, IconButton, Select, Switch } from "../kit";
import { useStore } from "../kit/store";
import { ImagePicker } from "../media/ImagePicker";
import { usePages } from "../pages/list";
import { TargetSelect } from "../pages/TargetSelect";
import "../inspector/inspector.css";
import "./panels.css";

type Setting = keyof ToolInput<"site_update_page">;

/** About as many characters as a search engine shows. */
const SHOWN = { seoTitle: 60, description: 160 };

function useSettings() {
  const editor = useEditor();
  const { id, root } = useDraft();
  const set = (name: Setting, value: string, options?: { baseSeq: number; typed: string }) => editor.run("site_update_page", value.trim() ? { pageId: id, [name]: value } : { pageId: id, unset: [name] }, options);
  const get = (name: Setting) => textOf(root.properties[name]) ?? (root.properties[name] as { reference?: string } | undefined)?.reference ?? "";
  const field = (name: Setting, isRequired = false) => ({
    value: get(name),
    onSave: (typed: string, { baseSeq }: { baseSeq: number }) =>
      isRequired && !typed.trim() ? refuse(`The ${name} cannot be empty`) : set(name, typed, { baseSeq, typed }),
  });
  return { get, set, field };
}

export default function PageSettings() {
  const { id, kind } = useDraft();
  const { get, set, field } = useSettings();
  const documents = usePages().data?.documents ?? [];
  const own = documents.find((document) => document.id === id);
  const layouts = documents.filter((other) => other.kind === "template" && other.id !== id && other.status !== "deleted" && (other.target ?? "everywhere") === "everywhere");
  return (
    <Panel title="Settings and SEO">
      <div className="inspector page-settings">
        <Section title="General">
          <Field label="Title"><Combo {...field("title", true)} /></Field>
          <Field label="Slug" hint={own?.livePath && own.livePath !== own.path ? `Once published, ${own.livePath} redirects here.` : undefined}><Combo {...field("slug", true)} /></Field>
          {kind === "template" && <Field label="Used for"><TargetSelect size="sm" value={own?.target ?? ""} onChange={({ target }) => void set("target", target.value)} /></Field>}
          {kind !== "component" && (
            <Field label="Layout">
              <Select size="sm" value={get("template")} onChange={({ target }) => void set("template", target.value)}>
                <option value="">The usual one</option>
                <option value="none">None</option>
                {layouts.map(({ id, title }) => <option key={id} value={id}>{title}</option>)}
              </Select>
            </Field>
          )}
        </Section>
        {kind !== "component" && <Seo />}
      </div>
    </Panel>
  );
}

function Seo() {
  const editor = useEditor();
  const { site } = useSession();
  const { get, set, field } = useSettings();
  const [typed, setTyped] = useState<Partial<Record<keyof typeof SHOWN, string>>>({});
  const [isPicking, setPicking] = useState(false);
  // The previews show what the renderer put into the head, defaults and all.
  useStore(editor.rendering.state);
  const { page, url } = editor.rendering;
  const meta = (name: string) => page.querySelector(`meta[name="${name}"], meta[property="${name}"]`)?.getAttribute("content") ?? "";
  const [title, description] = [typed.seoTitle || page.title, typed.description || meta("description")];
  const address = new URL(url || site.url);
  const image = meta("og:image").replace(site.url, "");
  const robots = get("robots").split(/\s*,\s*/).filter(Boolean);
  const isHidden = robots.some((word) => word === "noindex" || word === "none");

  const counted = (name: keyof typeof SHOWN, label: string, text: string, placeholder: string) => {
    const { value, onSave } = field(name);
    const forget = () => setTyped((now) => ({ ...now, [name]: undefined }));
    return (
      <div className="counted">
        <Field label={label}>
          <TextBox rows={1} value={value} placeholder={placeholder} onPreview={(text) => setTyped({ ...typed, [name]: text })} onSave={(text, options) => Promise.resolve(onSave(text, options)).finally(forget)} />
        </Field>
        <span data-over={text.length > SHOWN[name] || undefined}>{text.length} / {SHOWN[name]}</span>
      </div>
    );
  };

  return (
    <>
      <Section title="Search">
        <figure className="search-preview" aria-label="In search results" data-hidden={isHidden || undefined}>
          <span className="truncate">{[address.host, ...address.pathname.split("/").filter(Boolean)].join(" › ")}</span>
          <strong>{title}</strong>
          <p>{isHidden ? "Search engines are asked to leave this page out." : description || "Without a description, search engines pick some of the page's text."}</p>
        </figure>
        {counted("seoTitle", "Search title", title, page.title)}
        {counted("description", "Description", description, meta("description") || "What is this page about?")}
        <Field label="Canonical address"><Combo {...field("canonical")} placeholder={url} /></Field>
        <Switch label="Hide from search engines" checked={isHidden} onChange={({ target }) => void set("robots", [...robots.filter((word) => !/^(noindex|index|none|all)$/.test(word)), ...(target.checked ? ["noindex"] : [])].join(", "))} />
      </Section>
      <Section title="Shared links">
        <figure className="social-preview" aria-label="As a shared link">
          {image.startsWith("/") ? <img src={image} alt="" /> : <span className="faint">{image ? "An image on another site" : "No image"}</span>}
          <figcaption><span className="faint truncate">{address.host}</span><strong className="truncate">{typed.seoTitle || meta("og:title") || title}</strong><span className="soft truncate">{typed.description || meta("og:description")}</span></figcaption>
        </figure>
        <div className="row">
          {editor.can("media.read") && <Button size="sm" className="grow" icon={ImagePlus} onClick={() => setPicking(true)}>Choose an image</Button>}
          {get("socialImage") && <IconButton size="sm" icon={X} label="Use the site's image" onClick={() => void set("socialImage", "")} />}
        </div>
        {isPicking && <ImagePicker onPick={(file) => void set("socialImage", file.id)} onClose={() => setPicking(false)} />}
      </Section>
    </>
  );
}
