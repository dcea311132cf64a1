// Short messages about something that has just happened.

import { CircleAlert, CircleCheck, X } from "lucide-react";

import { Button } from "./Button";
import { messageOf } from "./states";
import { createStore, useStore } from "./store";

interface Toast {
  id: number;
  message: string;
  description?: string;
  tone?: "success" | "danger";
  action?: { label: string; run: () => void };
}

const SHOWN = 3;
const toasts = createStore<Toast[]>([]);
let lastId = 0;

function dismiss(id: number) {
  toasts.set(toasts.get().filter((toast) => toast.id !== id));
}

export function toast(message: string, options: Omit<Toast, "id" | "message"> = {}) {
  const id = ++lastId;
  toasts.set([...toasts.get().filter((shown) => shown.message !== message), { id, message, ...options }].slice(-SHOWN));
  setTimeout(() => dismiss(id), options.tone === "danger" || options.action ? 10_000 : 4_000);
}

export function toastError(error: unknown) {
  toast(messageOf(error), { tone: "danger" });
}

export function Toasts() {
  return (
    <div className="toasts" role="log" aria-live="polite" aria-label="Notifications">
      {useStore(toasts).map(({ id, message, description, tone = "success", action }) => (
        <div key={id} className="toast" data-tone={tone}>
          {tone === "danger" ? <CircleAlert aria-hidden /> : <CircleCheck aria-hidden />}
          <div className="grow">
            <strong>{message}</strong>
            {description && <p className="soft">{description}</p>}
          </div>
          {action && (
            <Button size="sm" onClick={() => { dismiss(id); action.run(); }}>{action.label}</Button>
          )}
          <Button className="icon-button" variant="ghost" size="sm" icon={X} aria-label="Dismiss" onClick={() => dismiss(id)} />
        </div>
      ))}
    </div>
  );
}
