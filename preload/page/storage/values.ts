/**
 * A JSON encoding of IndexedDB values. A value that is not a JSON primitive is an array that starts with its type. This
 * format is stored on disk, and must not change.
 */

export type Packed = null | boolean | number | string | Packed[];

type ViewClass = new (buffer: ArrayBuffer, offset: number, length: number) => ArrayBufferView;
type KeyFacts = [JsonWebKey, KeyAlgorithm, KeyUsage[]];

const toText = (buffer: ArrayBufferLike): string => new Uint8Array(buffer).toBase64();
const toBytes = (text: unknown): ArrayBuffer => Uint8Array.fromBase64(String(text)).buffer;

/** Packs synchronously, so that the transaction stays open. The bytes of blobs and keys are filled in by `finish`. */
export class Packer {
  readonly #unfinished: (() => Promise<unknown>)[] = [];
  #charsLeft: number;

  constructor(maxChars: number) {
    this.#charsLeft = maxChars;
  }

  /** Throws if the value is too large or cannot be exported. */
  pack(value: unknown, seen = new Map<object, number>()): Packed {
    this.#spend(typeof value === 'string' ? value.length + 4 : 8);
    if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
    if (typeof value === 'number')
      return Number.isFinite(value) && !Object.is(value, -0) ? value : ['number', value === 0 ? '-0' : `${value}`];
    if (typeof value === 'bigint') return ['bigint', `${value}`];
    if (typeof value !== 'object') return ['undefined'];
    const earlier = seen.get(value);
    if (earlier !== undefined) return ['again', earlier];
    seen.set(value, seen.size);
    return this.#packObject(value, (part) => this.pack(part, seen));
  }

  async finish(): Promise<void> {
    await Promise.all(this.#unfinished.map((step) => step()));
  }

  #packObject(value: object, pack: (part: unknown) => Packed): Packed {
    if (Array.isArray(value)) return ['Array', value.length, ...Object.entries(value).flat().map(pack)];
    if (Object.getPrototypeOf(value) === Object.prototype) return ['Object', ...Object.entries(value).flat().map(pack)];
    if (value instanceof Map) return ['Map', ...[...value].flat().map(pack)];
    if (value instanceof Set) return ['Set', ...[...value].map(pack)];
    if (value instanceof Date) return ['Date', `${value.getTime()}`];
    if (value instanceof RegExp) return ['RegExp', value.source, value.flags];
    if (value instanceof ArrayBuffer) {
      this.#spend((value.byteLength * 4) / 3);
      return ['ArrayBuffer', toText(value)];
    }
    if (ArrayBuffer.isView(value)) {
      const length = 'length' in value ? Number(value.length) : value.byteLength;
      return ['view', value.constructor.name, pack(value.buffer), value.byteOffset, length];
    }
    if (value instanceof Blob) {
      this.#spend((value.size * 4) / 3);
      const facts = value instanceof File ? ['File', value.type, value.name, value.lastModified] : ['Blob', value.type];
      return this.#appendLater(facts, async () => toText(await value.arrayBuffer()));
    }
    if (value instanceof CryptoKey) {
      return this.#appendLater(['CryptoKey'], async () =>
        JSON.stringify([await crypto.subtle.exportKey('jwk', value), value.algorithm, value.usages]),
      );
    }
    throw new TypeError(`A ${value.constructor.name} cannot be packed.`);
  }

  #appendLater(packed: Packed[], last: () => Promise<string>): Packed {
    this.#unfinished.push(async () => packed.push(await last()));
    return packed;
  }

  #spend(chars: number): void {
    if ((this.#charsLeft -= chars) < 0) throw new RangeError('It is too large.');
  }
}

export async function unpack(packed: Packed | undefined, seen: unknown[] = []): Promise<unknown> {
  if (!Array.isArray(packed)) return packed;
  const [kind, ...parts] = packed;
  const [first, second, third] = parts as string[];
  if (kind === 'undefined') return undefined;
  if (kind === 'number') return Number(first);
  if (kind === 'bigint') return BigInt(first ?? 0);
  if (kind === 'again') return seen[Number(first)];

  // Register the object before unpacking its parts, which may refer back to it.
  const place = seen.push(undefined) - 1;
  const register = <Value>(value: Value): Value => (seen[place] = value);
  const inPairs = async (flat: Packed[], add: (key: unknown, value: unknown) => void): Promise<void> => {
    for (let at = 0; at < flat.length; at += 2) add(await unpack(flat[at], seen), await unpack(flat[at + 1], seen));
  };
  switch (kind) {
    case 'Array':
    case 'Object': {
      const object = register(kind === 'Array' ? Object.assign([], { length: first }) : {});
      // Plain assignment would not create a property named `__proto__`.
      await inPairs(parts.slice(kind === 'Array' ? 1 : 0), (key, value) =>
        Object.defineProperty(object, key as string, { value, enumerable: true, writable: true, configurable: true }),
      );
      return object;
    }
    case 'Map': {
      const map = register(new Map());
      await inPairs(parts, (key, value) => map.set(key, value));
      return map;
    }
    case 'Set': {
      const set = register(new Set());
      for (const part of parts) set.add(await unpack(part, seen));
      return set;
    }
    case 'Date':
      return register(new Date(Number(first)));
    case 'RegExp':
      return register(new RegExp(first ?? '', second));
    case 'ArrayBuffer':
      return register(toBytes(first));
    case 'view': {
      const View = Reflect.get(globalThis, first ?? '') as ViewClass;
      return register(new View((await unpack(second, seen)) as ArrayBuffer, Number(third), Number(parts[3])));
    }
    case 'Blob':
      return register(new Blob([toBytes(second)], { type: first }));
    case 'File':
      return register(new File([toBytes(parts[3])], second ?? '', { type: first, lastModified: Number(third) }));
    default: {
      const [key, algorithm, usages] = JSON.parse(first ?? '') as KeyFacts;
      return register(await crypto.subtle.importKey('jwk', key, algorithm, true, usages));
    }
  }
}
