// How the shop charges and is paid. Unlike the site's settings, these take effect when they are saved.

import { useState } from "react";
import { Link } from "wouter";

import { command, useCan, useQuery } from "../data";
import { Button, Card, Chip, ErrorNotice, Field, Input, Loaded, Select, SettingRow, Switch, Textarea, toast, useSubmit } from "../kit";
import { ON_SHOP, type ShopListing } from "./model";

const AMOUNT = { inputMode: "decimal", autoComplete: "off", placeholder: "None" } as const;
const NAMES = new Intl.DisplayNames(undefined, { type: "currency" });

export function ShopSettings() {
  const shop = useQuery("commerce_get_shop", { limit: 1 }, ON_SHOP);
  return <Loaded query={shop}>{(current) => <SettingsForm current={current} />}</Loaded>;
}

function SettingsForm({ current }: { current: ShopListing }) {
  const can = useCan();
  // From the first keystroke the form keeps the settings that it started from. Until then it follows the server.
  const [edited, setEdited] = useState<ShopListing>();
  const [discards, setDiscards] = useState(0);
  const { settings, seq } = edited ?? current;
  const { onSubmit, busy, error } = useSubmit(async (value) => {
    const texts = Object.fromEntries(["currency", "shipping", "freeShippingFrom", "taxPercent", "invoiceText", "invoiceDays"].map((name) => [name, value(name)]));
    const flags = Object.fromEntries(["taxAdded", "asksAddress", "takesInvoice"].map((name) => [name, !!value(name)]));
    const { warnings } = await command("commerce_update_settings", { ...texts, ...flags, baseSeq: seq });
    toast("Saved", { description: warnings?.join(" ") });
    setEdited(undefined);
  });
  const currencies = new Set([settings.currency, ...Intl.supportedValuesOf("currency")]);
  return (
    <form key={JSON.stringify([settings, discards])} className="stack shop-settings" onSubmit={onSubmit} onChange={() => setEdited(edited ?? current)}>
      <fieldset className="stack" disabled={!can("commerce.manage")}>
        <Card padded title="Prices">
          <div className="columns">
            <Field label="Currency" hint="Changing it converts no price.">
              <Select name="currency" defaultValue={settings.currency}>
                {[...currencies].toSorted().map((code) => <option key={code} value={code}>{code} · {NAMES.of(code)}</option>)}
              </Select>
            </Field>
            <Field label="Tax in percent"><Input name="taxPercent" defaultValue={settings.taxPercent ?? ""} {...AMOUNT} /></Field>
          </div>
          <Switch name="taxAdded" label="Add tax at the checkout" hint="Otherwise your prices include it." defaultChecked={settings.taxAdded} />
        </Card>
        <Card padded title="Shipping">
          <div className="columns">
            <Field label="Cost for an order"><Input name="shipping" defaultValue={settings.shipping ?? ""} {...AMOUNT} /></Field>
            <Field label="Free from"><Input name="freeShippingFrom" defaultValue={settings.freeShippingFrom ?? ""} {...AMOUNT} placeholder="Never" /></Field>
          </div>
          <Switch name="asksAddress" label="Ask for a delivery address" defaultChecked={settings.asksAddress} />
        </Card>
        <Card padded title="Invoice">
          <Switch name="takesInvoice" label="Buyers can pay by invoice" hint="Anyone can then order, and hold stock, without paying first." defaultChecked={settings.takesInvoice} />
          <Field label="How to pay" hint="Shown after the checkout, and in the confirmation."><Textarea name="invoiceText" rows={3} defaultValue={settings.invoiceText ?? ""} /></Field>
          <Field label="Days to pay" hint="A new order that you have not marked as paid by then is cancelled, and its stock goes back.">
            <Input name="invoiceDays" defaultValue={settings.invoiceDays ?? ""} {...AMOUNT} inputMode="numeric" placeholder="No limit" />
          </Field>
        </Card>
      </fieldset>
      <Card title="Services" actions={can("integrations.manage") && <Link href="/settings/integrations">Set up</Link>}>
        <SettingRow label="Stripe" hint="Lets buyers pay online. Its webhook goes to /_shop/stripe."><Connected is={current.takesStripe} /></SettingRow>
        <SettingRow label="Mail" hint="Tells buyers of each step, and the owner of each order."><Connected is={current.sendsMail} /></SettingRow>
      </Card>
      {edited && (
        <div className="action-bar stack">
          <ErrorNotice error={error} />
          <div className="row wrap">
            <span className="grow soft" role="status">Saving changes the shop at once.</span>
            <Button variant="ghost" onClick={() => { setEdited(undefined); setDiscards(discards + 1); }}>Discard</Button>
            <Button type="submit" variant="primary" busy={busy}>Save</Button>
          </div>
        </div>
      )}
    </form>
  );
}

const Connected = ({ is }: { is: boolean }) => <Chip dot tone={is ? "success" : "neutral"}>{is ? "Set up" : "Not set up"}</Chip>;
