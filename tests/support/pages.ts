export const SIGN_IN_FORM = `<title>Sign in</title><h1>Sign in</h1><form method=post>
  <label>User <input name=user></label> <label>Password <input name=password type=password></label>
  <button>Sign in</button></form>`;

export const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==',
  'base64',
);

const LATIN_FONT = '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>';
/** It only names its encoding, so a reader needs that CMap. */
const JAPANESE_FONT = `<< /Type /Font /Subtype /Type0 /BaseFont /HeiseiMin-W3 /Encoding /UniJIS-UCS2-H /DescendantFonts [
  << /Type /Font /Subtype /CIDFontType0 /BaseFont /HeiseiMin-W3 /FontDescriptor << /Type /FontDescriptor /FontName /HeiseiMin-W3 /Flags 6 >>
  /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >> ] >>`;

/** A one-page PDF, in ASCII or in Japanese. */
export function pdfOf(words: string) {
  const isAscii = Buffer.byteLength(words) === words.length;
  const shown = isAscii ? `(${words})` : `<${Buffer.from(words, 'utf16le').swap16().toString('hex')}>`;
  const stream = `BT /F1 18 Tf 40 100 Td ${shown} Tj ET`;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 400 200] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>',
    `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
    isAscii ? LATIN_FONT : JAPANESE_FONT,
  ];
  let pdf = '%PDF-1.4\n';
  let table = 'xref\n0 6\n0000000000 65535 f \n';
  objects.forEach((object, index) => {
    table += `${String(pdf.length).padStart(10, '0')} 00000 n \n`;
    pdf += `${index + 1} 0 obj\n${object}\nendobj\n`;
  });
  return `${pdf}${table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n${pdf.length}\n%%EOF`;
}
