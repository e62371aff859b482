import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateRawSync } from 'node:zlib';

export const sample = (name: string) => readFileSync(join(import.meta.dirname, '../samples', name));

/** The address at which the site gives these bytes as an attachment. */
export function attachment(site, name: string, body: string | Buffer, type = 'application/octet-stream') {
  const disposition = `attachment; filename*=UTF-8''${encodeURIComponent(name)}`;
  return site.page(body, { headers: { 'content-type': type, 'content-disposition': disposition } });
}

/** Has the caller download a file, and gives the name that it got. */
export async function download(agent, site, name: string, body: string | Buffer, input = {}) {
  const answer = await agent.fails('nav_download', 'web_navigate', { url: attachment(site, name, body), ...input });
  return answer.download.name;
}

/** `claimedBytes` makes each entry lie about its unpacked size. */
export function zipOf(files: Record<string, string | Buffer>, claimedBytes?: number) {
  const short = (value: number) => Buffer.from(Uint16Array.of(value).buffer);
  const long = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const [body, directory]: Buffer[][] = [[], []];
  let offset = 0;
  for (const [name, content] of Object.entries(files)) {
    const [path, bytes] = [Buffer.from(name), Buffer.from(content)];
    const packed = deflateRawSync(bytes, { level: 1 });
    const facts = [
      short(20),
      short(0),
      short(8),
      long(0, crc32(bytes), packed.length, claimedBytes ?? bytes.length),
      long(path.length),
    ];
    directory.push(long(0x02014b50), short(20), ...facts, short(0), long(0, 0, offset), path);
    body.push(Buffer.concat([long(0x04034b50), ...facts, path, packed]));
    offset += body.at(-1)!.length;
  }
  const end = [
    long(0x06054b50, 0),
    short(body.length),
    short(body.length),
    long(Buffer.concat(directory).length, offset),
    short(0),
  ];
  return Buffer.concat([...body, ...directory, ...end]);
}

const FORMATS = ['#,##0.00;[Red]#,##0.00', '0.0%;[Red]0.0%', '#,##0,', ';;;'];

/**
 * A workbook of one sheet, from the markup of its rows. Style 1 is a date, 2 an amount, 3 one that is red when negative,
 * 4 a Japanese date, 5 struck out, 6 a percentage that is red when negative, 7 in thousands, and 8 not shown.
 */
export function workbookOf(
  rows: string | Buffer,
  { claimedBytes = undefined as number | undefined, settings = '', columns = '' } = {},
) {
  const schemas = 'http://schemas.openxmlformats.org';
  const main = `xmlns="${schemas}/spreadsheetml/2006/main"`;
  const kinds = `${schemas}/officeDocument/2006/relationships`;
  const part = (name: string, kind: string) =>
    `<Override PartName="/xl/${name}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml"/>`;
  const link = (kind: string, to: string) =>
    `<Relationships xmlns="${schemas}/package/2006/relationships"><Relationship Id="r1" Type="${kinds}/${kind}" Target="${to}"/></Relationships>`;
  const files = {
    '[Content_Types].xml': `<Types xmlns="${schemas}/package/2006/content-types">${part('workbook', 'sheet.main')}${part('sheet', 'worksheet')}${part('styles', 'styles')}</Types>`,
    '_rels/.rels': link('officeDocument', 'xl/workbook.xml'),
    'xl/workbook.xml': `<workbook ${main} xmlns:r="${kinds}">${settings}<sheets><sheet name="Data" sheetId="1" r:id="r1"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': link('worksheet', 'sheet.xml'),
    'xl/styles.xml': `<styleSheet ${main}><numFmts>${FORMATS.map((code, at) => `<numFmt numFmtId="${164 + at}" formatCode="${code}"/>`).join('')}</numFmts><fonts><font/><font><strike/></font></fonts><cellXfs>${[0, 14, 4, 164, 31, 0, 165, 166, 167].map((id, at) => `<xf numFmtId="${id}" fontId="${Number(at === 5)}"/>`).join('')}</cellXfs></styleSheet>`,
    'xl/sheet.xml': Buffer.concat(
      [`<worksheet ${main}>${columns}<sheetData>`, rows, '</sheetData></worksheet>'].map((each) => Buffer.from(each)),
    ),
  };
  return zipOf(files, claimedBytes);
}
