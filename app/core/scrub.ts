const ALWAYS_SECRET = /^(pass(word|wd|code)?|pwd|t?otp|cvv|cvc|card_?number)$/i;

function decoded(name: string): string {
  return new URLSearchParams(name).keys().next().value ?? name;
}

/**
 * Makes an answer safe to give. A form that is sent by GET puts what was typed into the address, and from there it
 * would reach `url`, `redirects` and messages. The fields named in `verbatim` are only made well-formed.
 */
export function scrub<Value>(value: Value, secretFields: ReadonlySet<string>, verbatim: string[] = []): Value {
  if (typeof value === 'string') {
    const text = value
      .toWellFormed()
      .replace(/([?&])([^\s=&?#]{1,80})=[^\s&#"”]+/g, (pair, mark: string, name: string) =>
        ALWAYS_SECRET.test(name) || secretFields.has(decoded(name)) ? `${mark}${name}=…` : pair,
      );
    return text.replace(/(https?:\/\/)[^\s/@"]{1,200}@/g, '$1') as Value;
  }
  if (Array.isArray(value)) return value.map((each: unknown) => scrub(each, secretFields)) as Value;
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).filter(([, each]) => each !== undefined);
  return Object.fromEntries(
    entries.map(([key, each]) => [
      key.toWellFormed(),
      verbatim.includes(key) ? wellFormed(each) : scrub(each, secretFields),
    ]),
  ) as Value;
}

function wellFormed(value: unknown): unknown {
  if (typeof value === 'string') return value.toWellFormed();
  if (Array.isArray(value)) return value.map(wellFormed);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key.toWellFormed(), wellFormed(each)]));
}
