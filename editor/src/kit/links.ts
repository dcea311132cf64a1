// Addresses that people type, and links that leave the app.

/** What someone means by it: `example.com/menu` is another site, `menu.pdf` a file of this one. */
export function meantAddress(typed: string): string {
  const address = typed.trim();
  if (/^[^\s@/:]+@[^\s@/]+\.\w+$/.test(address)) return `mailto:${address}`;
  const isHost = /^[\w-]+(\.[\w-]+)*\.(?!html?\b|pdf\b)[a-z]{2,}([/?#:]|$)/i.test(address) || /^\d+(\.\d+){3}([/:]|$)/.test(address);
  return isHost ? `https://${address}` : address;
}

/** A link that only opens a mail to that address, whatever else the text holds. */
export function mailLink(email: unknown): string | undefined {
  return typeof email === "string" && email.includes("@") ? `mailto:${encodeURIComponent(email).replace("%40", "@")}` : undefined;
}

export function download(href: string) {
  Object.assign(document.createElement("a"), { href, download: "" }).click();
}
