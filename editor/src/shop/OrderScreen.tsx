// One order: what was bought, by whom, and the steps that it has taken and can take.

import "./shop.css";

import { Check, Eraser } from "lucide-react";
import { useState } from "react";
import { Link, useParams } from "wouter";

import { Screen } from "../app";
import { touchesDocument, useCan, useQuery } from "../data";
import { Button, Card, exactTime, Loaded, mailLink, Notice } from "../kit";
import { money, type Order, OrderChip, STATUSES } from "./model";
import { type Action, OrderDialog, STEP_LABELS } from "./OrderDialog";

const CARDS: Record<NonNullable<Order["card"]>, string> = {
  open: "waiting for the buyer",
  processing: "on its way",
  charged: "charged",
  closed: "not paid",
  returned: "returned",
  failed: "needs a look",
};

export default function OrderScreen() {
  const { id = "" } = useParams();
  const can = useCan();
  const query = useQuery("commerce_list_orders", { orderId: id }, { on: touchesDocument(id) });
  const [action, setAction] = useState<Action>();
  const order = query.data?.orders[0];
  const title = order ? `Order ${order.number}` : "Order";
  const steps = can("commerce.manage") ? (order?.nextSteps ?? []) : [];
  return (
    <Screen
      title={title}
      heading={<span className="row"><Link href="/shop/orders" className="crumb">Orders</Link>{order?.number}{order && <OrderChip status={order.status} />}</span>}
      actions={steps.toReversed().map((step) => <Button key={step} variant={step === "paid" || step === "fulfilled" ? "primary" : "secondary"} onClick={() => setAction(step)}>{STEP_LABELS[step]}</Button>)}
    >
      <Loaded query={query}>{() => order && <Details order={order} onAction={setAction} />}</Loaded>
      {order && action && <OrderDialog order={order} action={action} onClose={() => setAction(undefined)} />}
    </Screen>
  );
}

function Details({ order, onAction }: { order: Order; onAction: (action: Action) => void }) {
  const can = useCan();
  const facts = {
    Name: order.name,
    Email: order.email && <a href={mailLink(order.email)}>{order.email}</a>,
    Address: order.address,
    Note: order.note,
    Tracking: order.tracking,
  };
  const stock = order.restocked ? "The items went back into stock." : "The items did not go back into stock.";
  return (
    <>
      {order.problem && <Notice tone="warning">{order.problem}</Notice>}
      <div className="order-columns">
        <div className="stack">
          <Card padded title="Items"><Sums order={order} /></Card>
          <Card
            padded
            title="Customer"
            actions={!order.customerErased && can("commerce.manage") && <Button size="sm" onClick={() => onAction("edit")}>Edit</Button>}
            footer={!order.customerErased && can("audit.erase") && <Button size="sm" variant="ghost" icon={Eraser} onClick={() => onAction("erase")}>Erase the customer…</Button>}
          >
            {order.customerErased && <p className="faint">Their details were erased.</p>}
            <dl className="facts order-facts">
              {Object.entries(facts).map(([name, value]) => value && <div key={name}><dt>{name}</dt><dd>{value}</dd></div>)}
            </dl>
          </Card>
        </div>
        <Card padded title="Progress">
          <Steps order={order} />
          <p className="soft">{order.card ? `Through Stripe: ${CARDS[order.card]}.` : "By invoice."} {order.stripePayment && <code>{order.stripePayment}</code>}</p>
          {order.dueAt && <p className="soft">Unless it is marked as paid, it is cancelled on {exactTime(order.dueAt)}.</p>}
          {order.endedAt && <p className="soft">{stock}</p>}
          {order.restocked === false && can("commerce.manage") && <Button onClick={() => onAction("restock")}>Put them back</Button>}
        </Card>
      </div>
    </>
  );
}

function Sums({ order }: { order: Order }) {
  const row = (label: string, amount: string, sign = "") => Number(amount) > 0 && <div className="soft"><dt>{label}</dt><dd>{sign}{money(amount, order.currency)}</dd></div>;
  return (
    <>
      <dl className="order-sums">
        {order.items.map(({ title, quantity, amount }, index) => <div key={index}><dt>{quantity} × {title}</dt><dd>{money(amount, order.currency)}</dd></div>)}
      </dl>
      <dl className="order-sums">
        {order.subtotal !== order.total && row("Subtotal", order.subtotal)}
        {row(`Discount (${order.discountCode})`, order.discount, "−")}
        {row("Shipping", order.shipping)}
        {order.taxAdded && row("Tax", order.tax)}
        <div><dt><strong>Total</strong></dt><dd><strong>{money(order.total, order.currency)}</strong></dd></div>
        {!order.taxAdded && row("Includes tax of", order.tax)}
      </dl>
    </>
  );
}

function Steps({ order }: { order: Order }) {
  const times = { placed: order.placedAt, paid: order.paidAt, fulfilled: order.fulfilledAt };
  const usual = (["placed", "paid", "fulfilled"] as const).map((status) => ({ status, at: times[status] }));
  const steps = order.endedAt ? [...usual.filter(({ at }) => at), { status: order.status, at: order.endedAt }] : usual;
  const reached = steps.findIndex(({ status }) => status === order.status);
  return (
    <ol className="order-steps">
      {steps.map(({ status, at }, index) => (
        <li key={status} data-done={index <= reached || undefined} aria-current={index === reached ? "step" : undefined}>
          <span className="order-step-mark">{index <= reached && <Check aria-hidden />}</span>
          <strong>{STATUSES[status][0]}</strong>
          <span className="faint">{at ? exactTime(at) : index > reached && "Not yet"}</span>
        </li>
      ))}
    </ol>
  );
}
