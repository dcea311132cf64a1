// The site's name, languages and default images. Like a page, they are a draft until published.

import { Globe, X } from "lucide-react";
import { type ChangeEvent, useState } from "react";

import { ApiError, command, type ToolOutput, touchesKind, useCan, useQuery } from "../data";
import { Button, Card, ErrorNotice, Field, IconButton, Input, Loaded, Select, SettingRow, Textarea, useSubmit } from "../kit";
import { MediaPicker, Thumbnail, useFile } from "../media";
import { openPublish } from "../publish/open";

type Saved = ToolOutput<"site_settings">;
type Name = "name" | "description" | "language" | "locales" | "timeZone" | "favicon" | "socialImage";

export default function General() {
  const settings = useQuery("site_settings", {}, { on: touchesKind("settings") });
  return <Loaded query={settings}>{(saved) => <SettingsForm saved={saved} />}</Loaded>;
}

function SettingsForm({ saved }: { saved: Saved }) {
  const can = useCan();
  // Only what the user touched is held here, so every other field follows the server.
  const [edits, setEdits] = useState<{ baseSeq: number; values: Partial<Record<Name, string>> }>();
  const valueOf = (name: Name) => edits?.values[name] ?? (name === "locales" ? saved.locales.join(", ") : (saved[name] ?? ""));
  const set = (name: Name, value: string) => setEdits({ baseSeq: edits?.baseSeq ?? saved.seq, values: { ...edits?.values, [name]: value } });
  const bind = (name: Name) => ({ value: valueOf(name), onChange: ({ target }: ChangeEvent<{ value: string }>) => set(name, target.value) });

  const { onSubmit, busy, error } = useSubmit(async () => {
    if (!edits) return;
    const { locales, ...texts } = edits.values;
    const unset = Object.entries(edits.values).flatMap(([name, value]) => (value === "" ? [name] : []));
    try {
      await command("update_site_settings", { ...texts, locales: locales?.match(/[^\s,]+/g) ?? undefined, unset, baseSeq: edits.baseSeq });
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "conflict")) throw error;
      setEdits((now) => now && { ...now, baseSeq: saved.seq });
      throw new Error(`${error.message} Save again to replace it with yours.`, { cause: error });
    }
    setEdits((now) => (now === edits ? undefined : now));
  });

  const { documentId, status, timeZone } = saved;
  const zones = new Set([...(timeZone ? [timeZone] : []), ...Intl.supportedValuesOf("timeZone")]);
  return (
    <form className="stack" onSubmit={onSubmit}>
      <fieldset className="stack" disabled={!can("settings.write")}>
        <Card padded title="Site">
          <Field label="Name"><Input required {...bind("name")} /></Field>
          <Field label="Description" hint="Search engines show it for pages that have none of their own."><Textarea {...bind("description")} /></Field>
        </Card>
        <Card padded title="Language and time">
          <div className="columns">
            <Field label="Language" hint="A code, such as en or pt-BR."><Input placeholder="en" spellCheck={false} {...bind("language")} /></Field>
            <Field label="Other languages" hint="Codes, with commas between."><Input spellCheck={false} {...bind("locales")} /></Field>
            <Field label="Time zone" hint="For dates on the site.">
              <Select {...bind("timeZone")}>
                <option value="">UTC</option>
                {[...zones].map((zone) => <option key={zone} value={zone}>{zone.replaceAll("_", " ")}</option>)}
              </Select>
            </Field>
          </div>
        </Card>
        <Card title="Images">
          <ImageSetting label="Favicon" hint="Shown in the browser's tab." id={valueOf("favicon")} onChange={(id) => set("favicon", id)} />
          <ImageSetting label="Social image" hint="Shown when a link to the site is shared." id={valueOf("socialImage")} onChange={(id) => set("socialImage", id)} />
        </Card>
      </fieldset>
      {(edits || (documentId && status !== "published")) && (
        <div className="action-bar stack">
          <ErrorNotice error={error} />
          <div className="row wrap">
            <span className="grow soft" role="status">{edits ? "You have unsaved changes." : "Saved as a draft. Visitors see it once it is published."}</span>
            {edits && <Button variant="ghost" onClick={() => setEdits(undefined)}>Discard</Button>}
            {edits && <Button type="submit" variant="primary" busy={busy}>Save</Button>}
            {!edits && can("pages.publish") && <Button variant="primary" icon={Globe} onClick={() => openPublish(documentId ? [documentId] : undefined)}>Publish</Button>}
          </div>
        </div>
      )}
    </form>
  );
}

function ImageSetting({ label, hint, id, onChange }: { label: string; hint: string; id: string; onChange: (id: string) => void }) {
  const [isPicking, setPicking] = useState(false);
  const seesMedia = useCan()("media.read");
  const file = useFile(id);
  return (
    <SettingRow label={label} hint={hint}>
      {file && <span className="setting-image"><Thumbnail file={file} /></span>}
      {seesMedia && <Button aria-label={`Choose the ${label.toLowerCase()}`} onClick={() => setPicking(true)}>Choose</Button>}
      {id && <IconButton icon={X} label={`Remove the ${label.toLowerCase()}`} onClick={() => onChange("")} />}
      {isPicking && <MediaPicker kind="image" onPick={(file) => onChange(file.id)} onClose={() => setPicking(false)} />}
    </SettingRow>
  );
}
