// Buttons, and links that look like them.

import { Check, Copy, LoaderCircle, type LucideIcon } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { Link } from "wouter";

import { Tooltip } from "./Tooltip";

interface Look {
  variant?: "primary" | "secondary" | "ghost" | "danger";
  size?: "sm" | "md" | "lg";
  icon?: LucideIcon;
}

export type ButtonProps = ComponentProps<"button"> & Look & { busy?: boolean };

export function Spinner() {
  return <LoaderCircle className="spinner" aria-hidden />;
}

/** A busy button ignores clicks but keeps the focus, which a disabled one would drop. */
export function Button({ variant = "secondary", size, icon: Icon, busy, className = "", children, onClick, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={`button ${className}`}
      data-variant={variant}
      data-size={size}
      aria-busy={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

type IconButtonProps = ButtonProps & Pick<ComponentProps<typeof Tooltip>, "shortcut" | "side"> & { icon: LucideIcon; label: string };

export function IconButton({ label, shortcut, side, className = "", ...rest }: IconButtonProps) {
  return (
    <Tooltip label={label} shortcut={shortcut} side={side}>
      <Button variant="ghost" aria-label={label} className={`icon-button ${className}`} {...rest} />
    </Tooltip>
  );
}

type LinkButtonProps = Omit<ComponentProps<"a">, "ref"> & Look & { href: string; external?: boolean };

/** `href` is a path under /admin, or with `external` any URL, which opens in a new tab. */
export function LinkButton({ variant = "secondary", size, icon: Icon, external, children, ...rest }: LinkButtonProps) {
  const props = { className: "button", "data-variant": variant, "data-size": size, ...rest };
  const content = (
    <>
      {Icon && <Icon aria-hidden />}
      {children}
    </>
  );
  return external ? <a target="_blank" rel="noreferrer" {...props}>{content}</a> : <Link {...props}>{content}</Link>;
}

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }) {
  const [copied, setCopied] = useState<string>();
  // Browsers have no clipboard API on plain HTTP, where the text can still be selected.
  if (!window.isSecureContext) return null;
  const copy = () => void navigator.clipboard.writeText(text).then(() => setCopied(text));
  return (
    <Button size="sm" icon={copied === text ? Check : Copy} aria-label={label} onClick={copy} onBlur={() => setCopied(undefined)}>
      {copied === text ? "Copied" : "Copy"}
    </Button>
  );
}
