// Turning on two-step sign-in: scan a code, prove that it works, and keep the recovery codes.

import { useEffect, useState } from "react";
import { renderSVG } from "uqr";

import { call, command } from "../data";
import { loadSession } from "../data/session";
import { Button, Dialog, ErrorNotice, Field, Input, Snippet, useSubmit } from "../kit";

export function TwoStep({ onClose }: { onClose: () => void }) {
  // Not a query: each read makes a new secret, and the one that was scanned must stay.
  const [offer, setOffer] = useState<{ secret: string; uri: string }>();
  const [failure, setFailure] = useState<unknown>();
  useEffect(() => void call("account_totp_begin", {}).then(setOffer, setFailure), []);
  const [recoveryCodes, setRecoveryCodes] = useState<string[]>();
  const { onSubmit, busy, error } = useSubmit(async (value) => {
    setRecoveryCodes((await command("account_totp_enable", { secret: offer?.secret ?? "", code: value("code") })).recoveryCodes);
    await loadSession();
  });

  if (recoveryCodes) {
    return (
      <Dialog
        key="codes"
        title="Keep your recovery codes"
        description="Each one signs you in once if you lose your authenticator. They are not shown again."
        footer={<Button variant="primary" onClick={onClose}>I have kept them</Button>}
      >
        <Snippet text={recoveryCodes.join("\n")} label="the recovery codes" />
      </Dialog>
    );
  }
  return (
    <Dialog
      sticky
      title="Turn on two-step sign-in"
      description="Scan this with an authenticator app, or type in the key."
      footer={<Button type="submit" variant="primary" busy={busy} disabled={!offer}>Turn on</Button>}
      onSubmit={onSubmit}
      onClose={onClose}
    >
      {offer && (
        <>
          <img className="qr-code" alt="QR code for an authenticator app" src={`data:image/svg+xml,${encodeURIComponent(renderSVG(offer.uri, { border: 3 }))}`} />
          <Snippet text={offer.secret} label="the key" />
        </>
      )}
      <Field label="Code" hint="The six digits that the app shows."><Input name="code" inputMode="numeric" autoComplete="one-time-code" required /></Field>
      <ErrorNotice error={error ?? failure} />
    </Dialog>
  );
}
