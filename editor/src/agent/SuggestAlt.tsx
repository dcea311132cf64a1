// A button that asks the configured model for an image's alt text. It shows only when there is a model that can see.

import { Sparkles } from "lucide-react";
import { useEffect, useRef, useState } from "react";

import { post, useCan } from "../data";
import { Button, toastError } from "../kit";
import { useProviders } from "./models";

/** `file` is an id or an address in the library. A suggestion that comes after `alt` has changed is dropped. */
export function SuggestAlt({ file, alt, onSuggest }: { file: string; alt: string; onSuggest: (alt: string) => void }) {
  const [busy, setBusy] = useState(false);
  const latest = useRef<{ file: string; alt: string; onSuggest: typeof onSuggest }>(undefined);
  useEffect(() => {
    latest.current = { file, alt, onSuggest };
    return () => void (latest.current = undefined);
  });
  const [canChat, providers] = [useCan()("ai.chat"), useProviders().data?.providers];
  if (!canChat || !providers?.some(({ seesImages }) => seesImages)) return null;
  function suggest() {
    setBusy(true);
    post<{ alt: string }>("/agent/alt-text", { body: { id: file } })
      .then((suggested) => latest.current?.file === file && latest.current.alt === alt && latest.current.onSuggest(suggested.alt), toastError)
      .finally(() => setBusy(false));
  }
  return <div><Button size="sm" icon={Sparkles} busy={busy} onClick={suggest}>Suggest alt text</Button></div>;
}
