// OAuth's consent screen. The address holds the client's request, which the server checks again on approval.

import { ApiError, noFrame, post, request, useQuery, useRead, useSession } from "../data";
import { Button, ErrorNotice, LinkButton, Loaded, Loading, Notice, useSubmit } from "../kit";
import { Doorway } from "../sign-in/screens";
import { ProposeSwitch, useGrantPicker } from "./GrantPicker";
import type { Preset } from "./grants";

interface Asking {
  clientName: string;
  publisher: string | null;
  callback: string;
  isLocal: boolean;
  denial: string;
}

export default function Consent() {
  const path = `/consent${location.search}`;
  const { data: asking, error } = useRead(path, () => request<Asking>("GET", path), { on: noFrame });
  const connectors = useQuery("connector_list", asking ? {} : null, { on: noFrame });
  const { site, user } = useSession();
  if (!asking) return error ? <Refused error={error} /> : <Loading />;
  return (
    <Doorway
      wide
      title={`Connect ${asking.clientName}?`}
      lead={`It asks to work on ${site.name} for you, ${user.email}.`}
      footnote="All that it does is logged. Its access lasts 90 days, or until you revoke it under MCP."
    >
      <Origin {...asking} />
      <Loaded query={connectors}>{({ presets }) => <Choice presets={presets} path={path} denial={asking.denial} />}</Loaded>
    </Doorway>
  );
}

function Origin({ publisher, callback, isLocal }: Asking) {
  return (
    <Notice tone={publisher && !isLocal ? "neutral" : "warning"}>
      <p>Access goes to <strong>{new URL(callback).host}</strong>{isLocal && ", which can be any program on this computer"}.</p>
      <code className="small">{callback}</code>
      <p>{publisher ? <>Its name comes from <strong>{publisher}</strong>.</> : "The app chose its own name."} Allow it only if you started this just now.</p>
    </Notice>
  );
}

function Choice({ presets, path, denial }: { presets: Preset[]; path: string; denial: string }) {
  const { grant, picker } = useGrantPicker(presets);
  const { onSubmit, busy, error } = useSubmit(async (value) => {
    const { returnTo } = await post<{ returnTo: string }>(path, { body: { ...grant, propose: !!value("propose") } });
    location.replace(returnTo);
    // A second click while the browser leaves would make a second connector.
    await new Promise(() => {});
  });
  return (
    <form className="stack" onSubmit={onSubmit}>
      {picker}
      <ProposeSwitch />
      <ErrorNotice error={error} />
      <div className="columns">
        <Button size="lg" onClick={() => location.replace(denial)}>Deny</Button>
        <Button size="lg" type="submit" variant="primary" busy={busy}>Allow</Button>
      </div>
    </form>
  );
}

function Refused({ error }: { error: unknown }) {
  const { hint, returnTo } = error instanceof ApiError ? error.details : {};
  return (
    <Doorway title="This app cannot be connected" lead={typeof hint === "string" ? hint : "Nothing was granted."}>
      <ErrorNotice error={error} />
      {typeof returnTo === "string" && <Button onClick={() => location.replace(returnTo)}>Tell the app at {new URL(returnTo).host}</Button>}
      <LinkButton href="/">Go to Home</LinkButton>
    </Doorway>
  );
}
