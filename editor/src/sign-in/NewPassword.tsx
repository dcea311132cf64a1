import { Field, Input } from "../kit";

export function NewPassword({ label }: { label: string }) {
  return (
    <Field label={label} hint="8 characters or more. A few unrelated words work well.">
      <Input name="password" type="password" autoComplete="new-password" required />
    </Field>
  );
}
