/** Names are compared by this key: trimmed, without case, and however their accents were typed. */
export function sessionKey(name: string): string {
  return name.trim().toUpperCase().toLowerCase().normalize('NFC');
}

/** Of a recipe's parameter: "First name", "first_name" and "FIRST-NAME" are one. */
export function parameterKey(name: string): string {
  return sessionKey(name).replace(/[\s_-]+/g, ' ');
}

/** `grant` is the cloud app that alone sees it. */
export type RecipeRef = { session: string; name: string; grant?: string };

export function isSameRecipe(one: RecipeRef, other: RecipeRef): boolean {
  const isSame = (key: 'session' | 'name'): boolean => sessionKey(one[key]) === sessionKey(other[key]);
  return isSame('session') && isSame('name') && one.grant === other.grant;
}
