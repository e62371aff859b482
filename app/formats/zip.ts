import { isUtf8 } from 'node:buffer';
import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { fromBufferPromise, getFileNameLowLevel, type Entry, type ZipFile } from 'yauzl';
import { LIMITS } from '#app/contract/limits.ts';
import { Failure } from '#app/base/failure.ts';
import { count } from '#app/base/text.ts';
import { damaged, Lines, LOCKED, type FileText } from './content.ts';
import { decode } from './text.ts';
import { xmlOf, type XmlElement } from './xml.ts';

/** macOS writes names in UTF-8 without setting the flag for it. */
function nameOf({ fileNameRaw, generalPurposeBitFlag, extraFields }: Entry): string {
  return isUtf8(fileNameRaw)
    ? fileNameRaw.toString()
    : getFileNameLowLevel(generalPurposeBitFlag, fileNameRaw, extraFields, false);
}

/** A zip archive, read in memory. Nothing in it is ever written to disk. */
export class Zip {
  readonly #file: ZipFile;
  readonly #entries: Entry[];

  static async open(bytes: Buffer): Promise<Zip> {
    // With `decodeStrings`, yauzl would reject an archive for a name such as `../a`, which is harmless here.
    const file = await fromBufferPromise(bytes, { decodeStrings: false });
    return new Zip(file, await Array.fromAsync(file.eachEntry()));
  }

  private constructor(file: ZipFile, entries: Entry[]) {
    this.#file = file;
    this.#entries = entries;
  }

  /** As the archive's directory claims. */
  get unpackedBytes(): number {
    return this.#entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0);
  }

  find(name: RegExp): string | undefined {
    return this.#entries.map(nameOf).find((each) => name.test(each));
  }

  async xml(name: string): Promise<XmlElement | undefined> {
    const entry = this.#entries.find((each) => nameOf(each) === name);
    return entry && xmlOf((await decode(await buffer(await this.#file.openReadStreamPromise(entry)), 'utf-8')).text);
  }

  list(): FileText {
    const files = this.#entries.filter((entry) => !nameOf(entry).endsWith('/'));
    const lines = new Lines();
    lines.addRow(['name', 'bytes']);
    for (const entry of files) lines.addRow([nameOf(entry), String(entry.uncompressedSize)]);
    const locked = files.some((entry) => entry.isEncrypted()) ? ' They are protected by a password.' : '';
    return {
      text: String(lines),
      gaps: [`This lists the zip's ${count(files.length, 'file')}, not their content.${locked}`],
    };
  }

  /**
   * Unpacks and discards every entry, so that a parser only gets an archive that is intact and no larger than it
   * claims.
   */
  async verify(): Promise<void> {
    if (this.#entries.some((entry) => entry.isEncrypted())) throw LOCKED;
    if (this.unpackedBytes > LIMITS.unpackedBytes)
      throw new Failure(
        'limit_exceeded',
        `unpacks to over ${LIMITS.unpackedBytes / 2 ** 20} MiB, which is more than Perch reads. Export a smaller part, or a CSV.`,
      );
    for (const entry of this.#entries) {
      let checksum = 0;
      for await (const chunk of await this.#file.openReadStreamPromise(entry))
        checksum = crc32(chunk as Buffer, checksum);
      // Some exporters leave the checksum out.
      if (entry.crc32 !== 0 && checksum !== entry.crc32) throw damaged('a checksum is wrong');
    }
  }
}
