// AI → Providers: the models that the agent panel can use.

import { Pencil, Plus, Sparkles, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation, useParams } from "wouter";

import { Screen, useCommands } from "../app";
import { command } from "../data";
import { Avatar, Card, Chip, type Column, Empty, FormDialog, LinkButton, Loaded, MenuItem, plural, RowMenu, Table } from "../kit";
import { ProviderDialog } from "./ProviderDialog";
import { KINDS, type Provider, useProviders } from "./models";

export default function Providers() {
  const { id } = useParams();
  const [, navigate] = useLocation();
  const [doomed, setDoomed] = useState<Provider>();
  const listing = useProviders();
  const opened = listing.data?.providers.find((provider) => provider.id === id);
  useCommands([{ label: "Add a model", icon: Plus, run: () => navigate("/providers/new") }]);

  const columns: Column<Provider>[] = [
    {
      header: "Model",
      cell: ({ id, model, kind, baseUrl }) => (
        <div className="identity">
          <Avatar agent name={model} size={28} />
          <div>
            <Link href={`/providers/${id}`} className="row-link">{model}</Link>
            <p>{KINDS[kind].name}{baseUrl !== KINDS[kind].url && ` · ${baseUrl}`}</p>
          </div>
        </div>
      ),
    },
    { header: "A turn may take", width: 230, wideOnly: true, cell: ({ maxSteps, maxTurnTokens }) => <span className="faint">{plural(maxSteps, "step")}, {plural(maxTurnTokens, "token")}</span> },
    { header: "Key", width: 100, cell: ({ hasKey }) => (hasKey ? <Chip tone="success" dot>Stored</Chip> : <Chip>None</Chip>) },
    {
      header: "Actions",
      quiet: true,
      width: 52,
      cell: (provider) => (
        <RowMenu label={`Actions for ${provider.model}`}>
          <MenuItem icon={Pencil} onSelect={() => navigate(`/providers/${provider.id}`)}>Edit…</MenuItem>
          <MenuItem danger icon={Trash2} onSelect={() => setDoomed(provider)}>Remove…</MenuItem>
        </RowMenu>
      ),
    },
  ];
  return (
    <Screen
      title="Providers"
      description="The models behind the agent in the editor. What the agent reads of your site is sent to the model's provider."
      actions={<LinkButton href="/providers/new" variant="primary" icon={Plus}>Add a model</LinkButton>}
    >
      <Card>
        <Loaded query={listing}>
          {({ providers }) => providers.length > 0 ? <Table label="Models" columns={columns} rows={providers} rowKey={({ id }) => id} /> : (
            <Empty icon={Sparkles} tone="agent" title="No model is set up">Use Anthropic, OpenAI, OpenRouter, Ollama or any OpenAI-compatible server.</Empty>
          )}
        </Loaded>
      </Card>
      {(id === "new" || opened) && <ProviderDialog provider={opened} onClose={() => navigate("/providers", { replace: true })} />}
      {doomed && (
        <FormDialog
          danger
          title={`Remove ${doomed.model}?`}
          description="Its key is deleted. Conversations stay, and can go on with another model."
          submitLabel="Remove"
          action={() => command("provider_remove", { providerId: doomed.id })}
          onClose={() => setDoomed(undefined)}
        />
      )}
    </Screen>
  );
}
