// The editor's Publish button: this document, with what it shows.

import { useEditor } from "../canvas";
import { Button } from "../kit";
import { openPublish } from "./open";

export function PublishButton() {
  const editor = useEditor();
  return <Button variant="primary" onClick={() => openPublish(editor.documentIds, true)}>Publish</Button>;
}
