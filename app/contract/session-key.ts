/** Names are compared by this key: trimmed, without case, and however their accents were typed. */
export function sessionKey(name: string): string {
  return name.trim().toUpperCase().toLowerCase().normalize('NFC');
}

/** Of a recipe's parameter: "First name", "first_name" and "FIRST-NAME" are one. */
export function parameterKey(name: string): string {
  return sessionKey(name).replace(/[\s_-]+/g, ' ');
}
