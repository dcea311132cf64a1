// Turns an element into a component, and leaves a use of that in its place.

import { type Editor, findBeneath, isFrozen, isLocked, labelOf, type TreeNode, useEditor } from "../canvas";
import { Field, FormDialog, Input } from "../kit";

export function canBecomeComponent(editor: Editor, node?: TreeNode): node is TreeNode {
  const isFree = node?.kind === "element" && !isFrozen(editor.nodes, node) && !findBeneath(editor.nodes, node, isLocked);
  return isFree && editor.can("pages.edit") && editor.can("site.structure.edit");
}

export function MakeComponent({ node, onClose }: { node: TreeNode; onClose: () => void }) {
  const editor = useEditor();
  async function make(name: string) {
    const made = await editor.run("site_mutate_tree", { operations: [{ op: "makeComponent", nodeId: node.id, name }] }, { quiet: true });
    if (made) editor.select(made.nodeIds);
  }
  return (
    <FormDialog title="Make a component" description="Use it on any page. A change to it shows everywhere." submitLabel="Make component" action={(value) => make(value("name"))} onClose={onClose}>
      <Field label="Name"><Input name="name" defaultValue={labelOf(node)} required autoComplete="off" /></Field>
    </FormDialog>
  );
}
