/** Over generated pages that change under the input: `ok` means that the target got it once, and no other control did. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { seeded } from '../support/generated.ts';
import { world } from '../support/world.ts';

const w = world();
const SEEDED = { ...seeded(12, { few: 10, many: 50 }), endOnFailure: true };

const TRICKS = {
  none: '',
  move: "target.style.marginLeft = '300px'",
  swap: 'target.before(decoy)',
  vanish: 'target.remove(); decoy.focus()',
  hide: 'target.hidden = true',
  redraw: 'const twin = target.cloneNode(true); target.replaceWith(twin); twin.focus()',
  cover: 'cover.hidden = false',
  refocus: 'decoy.focus()',
  refocusLater: 'setTimeout(() => decoy.focus())',
};
const TARGETS = {
  button: '<button id=target>Go</button>',
  row: '<div id=target role=button style="width:120px;text-align:center">.<button id=inner>Inner</button></div>',
  field: '<input id=target>',
};

const scenes = fc.record({
  target: fc.constantFrom(...(Object.keys(TARGETS) as (keyof typeof TARGETS)[])),
  trick: fc.constantFrom(...(Object.keys(TRICKS) as (keyof typeof TRICKS)[])),
  moment: fc.nat(3),
  holder: fc.constantFrom('page', 'open', 'closed'),
  frame: fc.constantFrom('none', 'same', 'other'),
  farDown: fc.boolean(),
  decoy: fc.constantFrom('<button id=decoy>Delete</button>', '<input id=decoy>'),
});
type Scene = typeof scenes extends fc.Arbitrary<infer Value> ? Value : never;

/** Each control tells the server what it gets, before the page can go on. */
function pageFor({ target, trick, moment, holder, frame, farDown, decoy }: Scene, log: string) {
  const event = (
    target === 'field' ? ['focus', 'keydown', 'input', 'keyup'] : ['mouseover', 'mousemove', 'pointerdown', 'mouseup']
  )[moment];
  const inner = w.site.page(`<div style="height:${farDown ? 2000 : 0}px"></div><div id=host></div><script>
    const root = ${holder === 'page' ? 'host' : `host.attachShadow({ mode: '${holder}' })`};
    root.innerHTML = \`<div id=around style="display:flex;padding:9px;cursor:pointer">${TARGETS[target]}${decoy}</div>
      <button id=cover hidden style="position:fixed;inset:0;width:100%;height:100%">Cover</button>\`;
    const [target, decoy, cover] = ['target', 'decoy', 'cover'].map((id) => root.querySelector('#' + id));
    for (const type of ['pointerdown', 'click', 'keydown', 'input'])
      root.addEventListener(type, (event) => {
        const request = new XMLHttpRequest();
        request.open('GET', '${log}?' + [event.target.id, type, event.key ?? ''], false);
        request.send();
      }, true);
    target.addEventListener('${event}', () => { ${TRICKS[trick]} }, { once: true });</script>`);
  if (frame === 'none') return inner;
  return w.site.page(
    `<p>Outer</p><iframe width=600 height=300 src="${frame === 'same' ? inner : w.site.elsewhere(inner)}"></iframe>`,
  );
}

test('input reaches its target once and nothing else, or is told as it went', async () => {
  const outcomes = new Set<boolean>();
  const isTruthful = async (scene: Scene) => {
    const log = new URL(w.site.page('')).pathname;
    await w.agent.ok('web_navigate', { url: pageFor(scene, log) });
    const types = scene.target === 'field';
    const answer = await w.agent.call(types ? 'web_type' : 'web_click', {
      selector: '#target',
      ...(types && { text: 'a b', submit: true }),
    });
    const got = w.site.requests
      .filter(({ url }) => url.startsWith(`${log}?`))
      .map(({ url }) => url.slice(log.length + 1));
    const told = `${answer.text}\nbut the page got: ${got.join(' ')}`;
    const times = (what: string) => got.filter((each) => each.startsWith(`target,${what}`)).length;
    outcomes.add(answer.ok);
    assert.deepEqual(
      got.filter((each) => !each.startsWith('target,')),
      [],
      told,
    );
    if (answer.ok)
      assert.deepEqual(
        types ? [times('input'), times('keydown,Enter')] : [times('pointerdown'), times('click')],
        [types ? 3 : 1, 1],
        told,
      );
    else if (!answer.message.includes('Sent:')) assert.deepEqual(got, [], told);
    else assert.equal(times(types ? 'keydown,Enter' : 'click'), 0, told);
    if (scene.trick === 'none') assert.ok(answer.ok, told);
  };
  await fc.assert(fc.asyncProperty(scenes, isTruthful), SEEDED);
  assert.equal(outcomes.size, 2);
});
