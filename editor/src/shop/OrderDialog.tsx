// Confirms a change to an order, and says first what it does to money and stock.

import { command, type ToolInput } from "../data";
import { Checkbox, Field, FormDialog, Input, Textarea } from "../kit";
import { money, type Order } from "./model";

export type Action = Order["status"] | "edit" | "erase" | "restock";

export const STEP_LABELS: Record<Order["status"], string> = { placed: "Place", paid: "Mark as paid", fulfilled: "Fulfil", cancelled: "Cancel order", refunded: "Refund" };

export function OrderDialog({ order, action, onClose }: { order: Order; action: Action; onClose: () => void }) {
  const update = (changes: Omit<ToolInput<"commerce_update_order">, "orderId">) => command("commerce_update_order", { orderId: order.id, ...changes });
  const total = money(order.total, order.currency);
  const tracking = <Field label="Tracking" hint="A number or a link, if there is one. The buyer sees it."><Input name="tracking" defaultValue={order.tracking ?? ""} autoComplete="off" /></Field>;
  switch (action) {
    case "placed":
    case "paid":
      return <FormDialog title={`Have you received ${total}?`} description="This cannot be undone, except by a refund." submitLabel={STEP_LABELS.paid} action={() => update({ status: action })} onClose={onClose} />;
    case "fulfilled":
      return <FormDialog title={`Fulfil order ${order.number}`} submitLabel={STEP_LABELS[action]} action={(value) => update({ status: action, tracking: value("tracking") })} onClose={onClose}>{tracking}</FormDialog>;
    case "cancelled":
      return <FormDialog danger title={`Cancel order ${order.number}?`} description="Its items go back into stock. This cannot be undone." submitLabel="Yes, cancel it" action={() => update({ status: action })} onClose={onClose} />;
    case "refunded":
      return (
        <FormDialog
          danger
          title={`Refund ${total}?`}
          description={order.card === "charged" ? "Stripe returns the money to the buyer. This cannot be undone." : "No money is moved: pay the buyer back yourself. This cannot be undone."}
          submitLabel={STEP_LABELS[action]}
          action={(value) => update({ status: action, restock: !!value("restock") })}
          onClose={onClose}
        >
          <Checkbox name="restock" label="Put the items back into stock" defaultChecked={order.status !== "fulfilled"} />
        </FormDialog>
      );
    case "restock":
      return <FormDialog title="Put the items back into stock?" submitLabel="Put them back" action={() => update({ restock: true })} onClose={onClose} />;
    case "edit":
      return (
        <FormDialog title={`Delivery of order ${order.number}`} submitLabel="Save" action={(value) => update({ address: value("address"), tracking: value("tracking") })} onClose={onClose}>
          <Field label="Address"><Textarea name="address" rows={4} defaultValue={order.address ?? ""} /></Field>
          {tracking}
        </FormDialog>
      );
    case "erase":
      return (
        <FormDialog
          danger
          title="Erase this order's customer?"
          description="Their name, addresses, note and tracking leave this order and its whole history, for good. Its items and amounts stay."
          submitLabel="Erase"
          action={() => command("audit_erase", { documentId: order.id })}
          onClose={onClose}
        />
      );
  }
}
