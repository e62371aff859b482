/** A sign-in form, as the person filled it in and as Perch fills it in again. */
import * as z from 'zod';

const text = z.string().max(2000);

const formSchema = z.object({
  origin: text,
  /** Where it is sent, without the query. */
  action: text,
  /** That is its page's own address, whatever that may be. */
  staysHere: z.boolean(),
  method: text,
  /** `check` is a one-time code or a CAPTCHA's answer, which only the person can give. */
  fields: z.array(z.object({ name: text, kind: z.enum(['text', 'password', 'choice', 'tick', 'check']) })).max(20),
});

/** One page of a sign-in. With no fields, the person only pressed a control, such as one that leads to a provider. */
export const formEntrySchema = formSchema.extend({
  values: z.array(text).max(20),
  /** The words of the control that sent it. Without them, Enter did. */
  button: text.optional(),
});

export type SignInForm = z.infer<typeof formSchema>;
export type FormEntry = z.infer<typeof formEntrySchema>;

export interface SignInApi {
  /** With the words of the controls that could send it. */
  signInForm(): SignInForm & { buttons: string[]; hasCaptcha: boolean };
  /** Types the values, unless the form is no longer that one. The last text field keeps the focus. */
  fillSignIn(form: SignInForm, values: string[]): Promise<boolean>;
  /** Likewise. */
  pressSignIn(form: SignInForm, button: string): boolean;
}
