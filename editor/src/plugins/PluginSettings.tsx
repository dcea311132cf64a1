// A plugin's settings. A secret can be replaced or cleared, and is never shown.

import { command } from "../data";
import { Button, Card, ErrorNotice, Field, Input, toast, toastError, useSubmit } from "../kit";
import type { Plugin } from "./PluginStatus";

export function PluginSettings({ id, settings }: { id: string; settings: NonNullable<Plugin["settings"]> }) {
  const save = (values: Record<string, string>) => command("plugin_configure", { name: id, values }).then(() => toast("Settings saved"));
  const { onSubmit, busy, error } = useSubmit(async (typed, form) => {
    const changed = settings.filter(({ name, value }) => typed(name) !== (value ?? ""));
    if (changed.length > 0) await save(Object.fromEntries(changed.map(({ name }) => [name, typed(name)])));
    for (const secret of form.querySelectorAll<HTMLInputElement>("[type=password]")) secret.value = "";
  });
  return (
    <form onSubmit={onSubmit}>
      <Card padded title="Settings" footer={<Button type="submit" variant="primary" busy={busy}>Save settings</Button>}>
        {settings.map(({ name, label, description, secret, required, configured, value, default: fallback }) => (
          <Field key={name} label={label} hint={description}>
            <div className="row">
              <Input
                name={name}
                className="grow"
                type={secret ? "password" : "text"}
                autoComplete={secret ? "new-password" : "off"}
                defaultValue={value ?? ""}
                placeholder={secret && configured ? "Saved. Type to replace it." : (fallback ?? "")}
                required={required && !fallback && !(secret && configured)}
              />
              {secret && configured && <Button aria-label={`Clear ${label}`} onClick={() => void save({ [name]: "" }).catch(toastError)}>Clear</Button>}
            </div>
          </Field>
        ))}
        <ErrorNotice error={error} />
      </Card>
    </form>
  );
}
