// Adding a model, or changing one.

import { useId, useState } from "react";

import { command, post } from "../data";
import { Button, Checkbox, Field, FormDialog, Input, messageOf, plural, Select, Switch, type Values } from "../kit";
import { KINDS, type Provider } from "./models";

const LIMITS = [["maxSteps", "Steps a turn", 40], ["maxTurnTokens", "Tokens a turn", 1_000_000], ["maxReplyTokens", "Tokens a reply", 16_000]] as const;

export function ProviderDialog({ provider, onClose }: { provider?: Provider; onClose: () => void }) {
  const [kind, setKind] = useState(provider?.kind ?? "anthropic");
  const [baseUrl, setBaseUrl] = useState(provider?.baseUrl ?? "");
  const [key, setKey] = useState("");
  const [removeKey, setRemoveKey] = useState(false);
  const [listed, setListed] = useState<{ models?: string[]; error?: unknown; busy?: boolean }>({});
  const listId = useId();
  const { url, isOwn, hint } = KINDS[kind];
  const connection = { providerId: provider?.id, kind, baseUrl, key, removeKey: isOwn && removeKey };
  const keepsKey = provider?.hasKey && (baseUrl || url) === provider.baseUrl;

  function changeKind(kind: Provider["kind"]) {
    setKind(kind);
    setBaseUrl("");
    // A key that was typed for one provider must not go to another.
    setKey("");
    setListed({});
  }
  function listModels() {
    setListed({ busy: true });
    post<{ models: string[] }>("/agent/models", { body: connection }).then(setListed, (error: unknown) => setListed({ error }));
  }
  function save(value: Values) {
    const limits = Object.fromEntries(LIMITS.map(([name]) => [name, Number(value(name))]));
    return command("provider_save", { ...connection, ...limits, model: value("model"), seesImages: !!value("seesImages"), coreTools: !!value("coreTools") });
  }

  return (
    <FormDialog size="md" title={provider ? `Change ${provider.model}` : "Add a model"} submitLabel={provider ? "Save" : "Add model"} action={save} onClose={onClose}>
      <Field label="Provider">
        <Select value={kind} onChange={({ target }) => changeKind(target.value as Provider["kind"])}>
          {Object.entries(KINDS).map(([kind, { name }]) => <option key={kind} value={kind}>{name}</option>)}
        </Select>
      </Field>
      <Field label="Base URL" hint={hint}>
        <Input type="url" placeholder={url ?? "https://models.example.com/v1"} required={!url} value={baseUrl} onChange={({ target }) => setBaseUrl(target.value)} />
      </Field>
      <Field label={isOwn ? "API key, if it needs one" : "API key"} hint={provider?.hasKey && !keepsKey ? "The address has changed, so enter the key again." : "It is stored encrypted, and never shown again."}>
        <Input type="password" autoComplete="new-password" placeholder={keepsKey ? "Keep the stored key" : undefined} required={!isOwn && !keepsKey} value={key} onChange={({ target }) => setKey(target.value)} />
      </Field>
      {provider?.hasKey && isOwn && <Checkbox label="Remove the stored key" checked={removeKey} onChange={({ target }) => setRemoveKey(target.checked)} />}
      <Field label="Model" hint={listed.models ? `Connected. It offers ${plural(listed.models.length, "model")}.` : "It has to be able to call tools."} error={listed.error ? messageOf(listed.error) : undefined}>
        <div className="row">
          <Input name="model" list={listId} defaultValue={provider?.model} maxLength={200} required autoComplete="off" spellCheck={false} />
          <Button busy={listed.busy} onClick={listModels}>List models</Button>
        </div>
      </Field>
      <datalist id={listId}>{listed.models?.map((model) => <option key={model} value={model} />)}</datalist>
      <Switch key={`images ${kind}`} name="seesImages" label="It can see images" hint="It then looks at pictures of pages, and suggests alt text." defaultChecked={provider?.seesImages ?? !isOwn} />
      <Switch key={`tools ${kind}`} name="coreTools" label="Core tools only" hint="A much shorter prompt, for small and local models." defaultChecked={provider?.coreTools ?? !!isOwn} />
      <div className="columns">
        {LIMITS.map(([name, label, usual]) => <Field key={name} label={label}><Input name={name} type="number" min={1} defaultValue={provider?.[name] ?? usual} required /></Field>)}
      </div>
    </FormDialog>
  );
}
