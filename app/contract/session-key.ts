/** The key by which names are compared. It ignores case, surrounding spaces and Unicode composition. */
export function sessionKey(name: string): string {
  return name.trim().toUpperCase().toLowerCase().normalize('NFC');
}

/** The key for a recipe's parameter: "First name", "first_name" and "FIRST-NAME" are the same. */
export function parameterKey(name: string): string {
  return sessionKey(name).replace(/[\s_-]+/g, ' ');
}

/** Identifies a recipe. `grant` is set if the recipe is private to one cloud app. */
export type RecipeRef = { session: string; name: string; grant?: string };

export function isSameRecipe(one: RecipeRef, other: RecipeRef): boolean {
  const isSame = (key: 'session' | 'name'): boolean => sessionKey(one[key]) === sessionKey(other[key]);
  return isSame('session') && isSame('name') && one.grant === other.grant;
}
