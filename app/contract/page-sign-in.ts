/** A sign-in form, as recorded from the user and replayed by Perch. */
import * as z from 'zod';

const text = z.string().max(2000);

const formSchema = z.object({
  origin: text,
  /** The URL that it submits to, without the query. */
  action: text,
  /** It submits to its own page's URL. */
  staysHere: z.boolean(),
  method: text,
  /** `check` is a one-time code or CAPTCHA answer, which only the user can supply. */
  fields: z.array(z.object({ name: text, kind: z.enum(['text', 'password', 'choice', 'tick', 'check']) })).max(20),
});

/** One page of a sign-in. With no fields, the user only pressed a control, such as a link to an identity provider. */
export const formEntrySchema = formSchema.extend({
  values: z.array(text).max(20),
  /** The text of the control that submitted it. Absent if Enter did. */
  button: text.optional(),
});

export type SignInForm = z.infer<typeof formSchema>;
export type FormEntry = z.infer<typeof formEntrySchema>;

export interface SignInApi {
  /** The current form, with the text of each control that could submit it. */
  signInForm(): SignInForm & { buttons: string[]; hasCaptcha: boolean };
  /** Types the values, unless the form no longer matches. The password or last text field keeps the focus. */
  fillSignIn(form: SignInForm, values: string[]): Promise<boolean>;
  /** Presses the button, unless the form no longer matches. */
  pressSignIn(form: SignInForm, button: string): boolean;
}
