/** A large page's model is kept between calls. A read by selector makes its own, and is the judge. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { seeded } from '../support/generated.ts';
import { world } from '../support/world.ts';

const w = world();

const BULK = `<p>${'<i></i>'.repeat(1100)}</p>`;
const RULES = String.raw`
  .gone, [data-state=closed] > p, #off { display: none } .dim { opacity: 0 } .done b { text-decoration: line-through }
  .hand { cursor: pointer } .tight { overflow: clip; height: 22px } .pane { overflow: auto; height: 40px }
  .row { display: flex } .tag::after { content: " tag " attr(data-state) } .pale { --ink: transparent } b { color: var(--ink) }
  :checked ~ p, .tag + * > b, .row > :nth-child(2), .hand:has(:focus) b { visibility: hidden }
  .pane:hover b, .done:focus-within u, :placeholder-shown + b, [class$=row] u, .on\:hover:not(:hover) { display: none }
  .tight { & > b:first-child { display: none } @media (width > 10px) { cursor: grab } }
  .pale { container-type: inline-size } @container (width < 100px) { u { display: none } }`;
const CLASSES = 'gone dim done hand tight pane row tag pale on:hover active active-in'.split(' ');
const PIECES = [
  '<div><b>#</b> # <u>#</u></div>',
  '<p># <a href=#>#</a> <span><b>#</b></span></p>',
  '<div><input type=checkbox><p>#</p><label>#<input placeholder=#><b>#</b></label></div>',
  '<div><label for=named>#</label><span id=label>#</span><button aria-labelledby=label></button></div>',
  '<div># <input id=named> <select><option>#<option>#</select></div>',
  '<ol><li>#<li><p>#</p><ul><li title=#>#<li><a href=#>#</a><li>#</ul></ol>',
  '<table><tr><td>#<td><b>#</b><tr><td>#<td><button>#</button><tr><td>#<td>#</table>',
  '<details><summary>#</summary><p>#</p></details>',
  '<div popover=manual><h2>#</h2></div>',
  '<div class=pane><p>#</p><div class=tight><p style="position:relative;top:9px">#</p>#<br>#</div></div>',
];
const STYLES = [
  '',
  'display:none',
  'display:inline',
  'opacity:0',
  'width:50px',
  'height:0',
  'overflow:hidden',
  'margin-left:-3000px',
  'position:fixed;top:2000px',
  'position:absolute',
  'font-size:0',
  'white-space:pre',
  'content-visibility:hidden',
];
const ATTRIBUTES = [
  'data-state=closed',
  'data-state=open',
  'hidden=',
  'open=',
  'disabled=',
  'id=off',
  'id=named',
  'id=label',
  'role=button',
  'role=heading',
  'aria-label=Named',
  'aria-disabled=true',
  'aria-expanded=true',
  'rowspan=2',
  'start=5',
  'contenteditable=true',
];

/** Each runs with `it`, some element; `one(css)`, some element of a kind; and `piece`, some new markup. */
const CHANGES = [
  ...CLASSES.flatMap((name) => [`it.classList.toggle('${name}')`, `one('div').classList.toggle('${name}')`]),
  ...STYLES.map((style) => `it.style.cssText = '${style}'`),
  ...STYLES.map((style) => `one('[style]').style.cssText += ';${style}'`),
  ...ATTRIBUTES.map((pair) => `it.setAttribute(...'${pair}'.split('='))`),
  ...['beforebegin', 'afterbegin', 'afterend'].map((where) => `it.insertAdjacentHTML('${where}', piece)`),
  'it.remove()',
  "one('[class]').className = ''",
  "one('[id]').id = ''",
  "one('td').rowSpan = 2",
  "one('div').prepend(it)",
  "it.firstChild.data += ' more'",
  "one('[type=checkbox]').checked ^= true",
  "one('[type=checkbox]').indeterminate ^= true",
  "one('input:not([type])').value = one('input:not([type])').value ? '' : 'Typed'",
  "one('select').selectedIndex ^= 1",
  "one('input, button, a').focus()",
  "one('[popover]').togglePopover()",
  "one('details').open ^= true",
  "one('.pane').scrollTop += 30",
  'scrollBy(0, 300)',
  "it.addEventListener('click', () => {})",
  "one('ul').onclick = () => {}",
  "one('div').attachShadow({ mode: 'open' }).innerHTML = piece + '<slot></slot>'",
  "one('p').attachShadow({ mode: 'closed' }).innerHTML = piece",
  "it.animate({ visibility: 'hidden' }, { duration: 1, fill: 'forwards' }).finish()",
  'document.getAnimations()[0].cancel()',
  "document.styleSheets[0].insertRule('u { display: block }')",
  "document.styleSheets[0].cssRules[1].style.cursor = 'pointer'",
  'document.styleSheets[0].disabled ^= true',
  "document.adoptedStyleSheets = [new CSSStyleSheet()], document.adoptedStyleSheets[0].replaceSync('a { opacity: 0 }')",
];

const change = fc.record({
  js: fc.noBias(fc.constantFrom(...CHANGES)),
  place: fc.noBias(fc.nat(999)),
  piece: fc.constantFrom(...PIECES),
});
const step = fc.record({
  changes: fc.array(change, { minLength: 1, maxLength: 3 }),
  pointer: fc.option(fc.nat(20), { freq: 2 }),
});

test('after any changes, the kept model equals a fresh one', async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 15, maxLength: 15 }), async (steps) => {
    let words = 0;
    const worded = (html: string) => html.replace(/(?<!href=)#/g, () => `w${words++}`);
    await w.open(`<!doctype html><style>${RULES}</style><main>${worded(PIECES.join(''))}</main>${BULK}`);
    await w.agent.read();
    for (const [index, { changes, pointer }] of steps.entries()) {
      const scripts = changes.map(
        ({ js, place, piece }) => `try {
          const one = (css) => { const all = document.querySelectorAll('main :is(' + css + ')'); return all[${place} % all.length] };
          const [it, piece] = [one('*'), ${JSON.stringify(worded(piece))}];
          ${js}
        } catch {}`,
      );
      await w.value(`{ ${scripts.join('')} }`);
      if (pointer !== null && pointer < 5) {
        await w.agent.ok('web_screenshot');
        await w.agent.ok('web_hover', { x: 30, y: 20 + 70 * pointer });
      }
      const mode = index % 4 === 3 ? 'a11y' : 'text';
      const kept = await w.agent.read({ mode });
      assert.equal(kept, await w.agent.read({ mode, selector: 'body' }), `step ${index}: ${JSON.stringify(changes)}`);
    }
  });
  const runs = seeded(3, { few: 1, many: 6 });
  await fc.assert(property, { ...runs, endOnFailure: true, includeErrorInReport: true });
});

test("what changes with no change of markup is told, under another origin's sheet too", async () => {
  const css = 'b, u { display: none } :checked ~ b, button:hover + u { display: block }';
  const sheet = w.site.route((_request, response) => response.setHeader('content-type', 'text/css').end(css));
  const { url: page } =
    await w.open(`<!doctype html><link rel=stylesheet href="${w.site.elsewhere(sheet)}"><style>s {}</style>
    <div><input type=checkbox aria-label=Gift><b>Wrapped</b></div><div><button id=tip>Tip</button><u>Hovered</u></div>
    <p><input id=total aria-label=Total><p><em>Sale</em><p><span id=late>Late</span>${BULK}<div id=end></div>
    <p><button id=fill onclick="total.value = 7">Fill</button>
    <p><button id=hide onclick="document.styleSheets[1].insertRule('em { display: none }')">Hide</button>
    <p><button id=wire onclick="late.onclick = () => {}">Wire</button>
    <p><button id=add onclick="const host = document.createElement('p'), it = document.createElement('span');
      host.attachShadow({ mode: 'closed' }).append('Closed'); it.append('New'); it.onclick = () => {}; end.append(host, it)">Add</button>`);
  const changes = async (tool: string, selector: string) =>
    (await w.agent.ok(tool, { selector })).changes.replace(/ @e\d+/g, '');
  assert.equal(await changes('web_click', '#fill'), '+ [textbox "Total" ="7"]');
  assert.equal(await changes('web_click', '[type=checkbox]'), '+ [checkbox "Gift" checked]\n+ Wrapped');
  assert.equal(await changes('web_click', '#hide'), '- Sale');
  assert.equal(await changes('web_click', '#wire'), '+ [clickable "Late"]\n- Late');
  assert.equal(await changes('web_click', '#add'), '+ Closed\n+ [clickable "New"]');
  assert.equal(await changes('web_hover', '#tip'), '+ Hovered');
  assert.equal(w.site.requests.filter(({ url }) => page.endsWith(url)).length, 1);
});
