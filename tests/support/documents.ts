/** PDFs and Word documents, from their markup. */
import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { createDeflate } from 'node:zlib';
import { zipOf } from './files.ts';

export interface PdfPage {
  /** Drawing operators, or bytes that are deflated already. */
  content: string | Buffer;
  /** Each a dictionary's entries. `/AP` may name `TICK`. */
  annotations?: string[];
  entries?: string;
}

/** Every character of the font is 6 points wide at this size. `x` is where the text ends if it is set to the right. */
export function put(x: number, y: number, text: string, { right = false, size = 10 } = {}) {
  return `BT /F ${size} Tf ${right ? x - text.length * size * 0.6 : x} ${y} Td (${text.replace(/[()]/g, '\\$&')}) Tj ET\n`;
}

export function pdfWith(...pages: PdfPage[]) {
  const stream = (body: string | Buffer, entries = '') =>
    `<< /Length ${body.length} ${entries} >>\nstream\n${body.toString('latin1')}\nendstream`;
  const objects = ['', '', '<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >>'];
  const add = (object: string) => `${objects.push(object)} 0 R`;
  const tick = add(stream('0 0 8 8 re f', '/Subtype /Form /BBox [0 0 10 10]'));
  const fields: string[] = [];
  const kids = pages.map(({ content, annotations = [], entries = '' }) => {
    const marks = annotations.map((each) => add(`<< /Type /Annot /F 4 ${each.replaceAll('TICK', tick)} >>`));
    fields.push(...marks.filter((_, at) => annotations[at].includes('/Widget')));
    const drawing = add(stream(content, typeof content === 'string' ? '' : '/Filter /FlateDecode'));
    return add(
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents ${drawing} /Annots [${marks.join(' ')}] /Resources << /Font << /F 3 0 R >> >> ${entries} >>`,
    );
  });
  objects[0] = `<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [${fields.join(' ')}] /NeedAppearances true /DA (/F 10 Tf 0 g) /DR << /Font << /F 3 0 R >> >> >> >>`;
  objects[1] = `<< /Type /Pages /Kids [${kids.join(' ')}] /Count ${kids.length} >>`;
  let [pdf, table] = ['%PDF-1.4\n', `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`];
  objects.forEach((object, index) => {
    table += `${String(pdf.length).padStart(10, '0')} 00000 n \n`;
    pdf += `${index + 1} 0 obj\n${object}\nendobj\n`;
  });
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${pdf.length}\n%%EOF`;
  return Buffer.from(pdf + table + trailer, 'latin1');
}

/** A small PDF whose page inflates to so many mebibytes of `filler`. */
export async function swollenPdf(mebibytes: number, filler = ' ') {
  const deflate = createDeflate({ level: 3 });
  const [packed, part] = [buffer(deflate), Buffer.alloc(2 ** 20, filler)];
  for (let written = 0; written < mebibytes; written++) if (!deflate.write(part)) await once(deflate, 'drain');
  deflate.end();
  return pdfWith({ content: await packed });
}

export const FILLED_FORM: PdfPage = {
  content: ['Name', 'Insured', 'Smoker', 'Country', 'PIN'].map((label, at) => put(50, 700 - 30 * at, label)).join(''),
  annotations: [
    '/FT /Tx /T (name) /V (Ann Lee) /Rect [150 695 300 712]',
    '/FT /Btn /T (insured) /V /Yes /AS /Yes /AP << /N << /Yes TICK >> >> /Rect [150 668 160 678]',
    '/FT /Btn /T (smoker) /V /Off /AS /Off /AP << /N << /Yes TICK >> >> /Rect [150 638 160 648]',
    '/FT /Ch /Ff 131072 /T (country) /V (NO) /Opt [[(SE) (Sweden)] [(NO) (Norway)]] /Rect [150 605 300 622]',
    '/FT /Tx /Ff 8192 /T (pin) /V (4711) /Rect [150 575 300 592]',
  ].map((field) => `/Subtype /Widget ${field}`),
};

export const run = (text: string, looks = '') =>
  `<w:r><w:rPr>${looks}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
export const paragraph = (runs: string, properties = '') => `<w:p><w:pPr>${properties}</w:pPr>${runs}</w:p>`;
export const item = (text: string, list: number, level = 0) =>
  paragraph(run(text), `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="${list}"/></w:numPr>`);
export const level = (depth: number, format: string, label: string, start = 1, more = '') =>
  `<w:lvl w:ilvl="${depth}"><w:start w:val="${start}"/><w:numFmt w:val="${format}"/>${more}<w:lvlText w:val="${label}"/></w:lvl>`;

/** `parts` holds the content of such others as `numbering` and `styles`. Each is linked under its own name. */
export function documentOf(body: string, parts: Record<string, string> = {}) {
  const schemas = 'http://schemas.openxmlformats.org';
  const kinds = `${schemas}/officeDocument/2006/relationships`;
  const spaces = `xmlns:w="${schemas}/wordprocessingml/2006/main" xmlns:r="${kinds}" xmlns:m="${schemas}/officeDocument/2006/math"`;
  const all = { document: `<w:body>${body}</w:body>`, ...parts };
  const links = (...each: string[][]) =>
    `<Relationships xmlns="${schemas}/package/2006/relationships">${each.map(([kind, to]) => `<Relationship Id="${kind}" Type="${kinds}/${kind}" Target="${to}"/>`).join('')}</Relationships>`;
  const types = Object.keys(all).map(
    (name) =>
      `<Override PartName="/word/${name}.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.${name.replace('document', '$&.main')}+xml"/>`,
  );
  const rooted = Object.entries(all).map(([name, content]) => {
    const root = { header: 'hdr', footer: 'ftr' }[name] ?? name;
    return [`word/${name}.xml`, `<w:${root} ${spaces}>${content}</w:${root}>`];
  });
  return zipOf({
    '[Content_Types].xml': `<Types xmlns="${schemas}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>${types.join('')}</Types>`,
    '_rels/.rels': links(['officeDocument', 'word/document.xml']),
    'word/_rels/document.xml.rels': links(...Object.keys(parts).map((name) => [name, `${name}.xml`])),
    ...Object.fromEntries(rooted),
  });
}
