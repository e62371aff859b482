/** A job of fifteen clicks in an app that sets its whole markup after each, and what its answers cost to read. */
import assert from 'node:assert/strict';
import { countTokens } from 'gpt-tokenizer';
import type { Call, Contender } from './contenders.ts';

const MENU = 'Dashboard Orders Customers Products Suppliers Invoices Payments Reports Settings Help'.split(' ');
const GOODS = 'Tea Rice Milk Salt Flour Honey Beans Oats Cocoa Lentils Olives Pasta'.split(' ');

export const REDRAWING_APP = `<title>Stock</title><div id=root></div><script>
  const stock = Object.fromEntries(${JSON.stringify(GOODS)}.map((name) => [name, 5]));
  let saves = 0;
  const button = (name, work) => '<button onclick="' + work + '; draw()">' + name + '</button>';
  const row = ([name, count]) => '<tr><td>' + name + '<td>' + count + '<td>' +
    [button('More', 'stock.' + name + '++'), button('Less', 'stock.' + name + '--'), button('Remove', 'delete stock.' + name)].join(' ');
  const draw = () => (root.innerHTML =
    '<nav><ul>' + ${JSON.stringify(MENU)}.map((name) => '<li><a href=#' + name + '>' + name + '</a>').join('') + '</ul></nav>' +
    '<main><h1>Stock</h1><table><tr><th>Item<th>Count<th>Actions' + Object.entries(stock).map(row).join('') + '</table>' +
    '<p>Total: ' + Object.values(stock).reduce((sum, count) => sum + count) + '<p>' + button('Save', 'saves++') +
    '<p>Saved ' + saves + ' times</main><footer>Please donate.</footer>');
  draw()</script>`;

const STEPS = `Rice More, Rice More, Milk Less, Salt Remove, Honey More, Tea Less, Total Save, Oats More, Oats More,
  Beans Remove, Pasta Less, Cocoa More, Lentils Less, Olives More, Total Save`.split(/,\s+/);

/** As a model would: it takes each ref from the latest answer that shows it, and reads again if that one has died. */
export async function tokensOfRedrawJob(contender: Contender, call: Call, url: string) {
  let tokens = 0;
  const counted: Call = async (name, input) => {
    const text = await call(name, input).catch((error: Error) => {
      tokens += countTokens(error.message);
      throw error;
    });
    tokens += countTokens(text);
    return text;
  };
  const answers = [await contender.visit(counted, url)];
  const refFor = (row: string, name: string) => {
    const pattern = new RegExp(contender.buttonRef.source.replace('Count', name));
    const isWhole = (text: string) => name === 'Save' || text.includes(row);
    return answers
      .filter(isWhole)
      .map((text) => pattern.exec(name === 'Save' ? text : text.slice(text.indexOf(row)))?.[1])
      .findLast(Boolean)!;
  };
  for (const [row, name] of STEPS.map((step) => step.split(' '))) {
    const click = () => contender.click(counted, refFor(row, name));
    answers.push(await click().catch(async () => (answers.push(await contender.read!(counted)), click())));
  }
  const end = contender.read ? await contender.read(call) : answers.at(-1)!;
  assert.match(end, /Total: 53[^]*Saved 2 times/, `${contender.name} did not finish the job`);
  return tokens;
}
