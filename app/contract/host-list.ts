const LOOKS_LIKE_A_HOST = /[.:]|^localhost$/i;

/** Splits a typed list of hosts. Plain words stay together, so that a sentence is rejected, not read as hosts. */
export function splitHosts(typed: string): string[] {
  return typed
    .split(/[,;\r\n，、；]/)
    .map((part) => part.trim())
    .filter(Boolean)
    .flatMap((part) => {
      const words = part.split(/\s+/);
      return words.every((word) => LOOKS_LIKE_A_HOST.test(word)) ? words : part;
    });
}
