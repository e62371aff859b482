/** Pages made of real widget libraries. In each, `held()` gives the state as the library has it. */
import type { Site } from './site.ts';
import { bundled } from './widgets.ts';

const REACT = `import React, { useState } from 'react';
  import { createRoot } from 'react-dom/client';
  const state = {};
  window.held = () => state;
  const useHeld = (name, first) => {
    const [value, set] = useState(first);
    state[name] = value;
    return [value, set];
  };
  const FRUIT = ['Apple', 'Pear', 'Plum', 'Quince'];
  const options = (labels) => labels.map((label) => ({ label, value: label.toLowerCase() }));
  const show = (App) => createRoot(document.getElementById('root')).render(<App />);`;
const ROOT = '<div id=root style="width:400px;display:grid;gap:16px"></div>';

const PAGES = {
  'Ant Design': {
    html: ROOT,
    script: `${REACT}
      import { Checkbox, InputNumber, Select, Slider } from 'antd';
      const Choice = ({ name, first, ...rest }) => {
        const [value, set] = useHeld(name, first);
        return <Select aria-label={name} value={value} onChange={set} options={options(FRUIT)} {...rest} />;
      };
      show(() => {
        const [volume, setVolume] = useHeld('Volume', 10);
        const [amount, setAmount] = useHeld('Amount', 1);
        const [agreed, setAgreed] = useHeld('Agree', false);
        return <>
          <Choice name="Fruit" first="apple" />
          <Choice name="Basket" first={['apple', 'pear']} mode="multiple" />
          <Choice name="Seat" options={options(Array.from({ length: 300 }, (_, index) => 'Seat ' + (index + 1)))} />
          <Choice name="Searched" showSearch options={options(Array.from({ length: 300 }, (_, index) => 'Town ' + (index + 1)))} />
          <Choice name="Tags" first={[]} mode="tags" tokenSeparators={[',']} options={[]} />
          <Slider ariaLabelForHandle="Volume" value={volume} onChange={setVolume} />
          <InputNumber aria-label="Amount" value={amount} onChange={setAmount} />
          <Checkbox checked={agreed} onChange={(event) => setAgreed(event.target.checked)}>Agree</Checkbox>
        </>;
      });`,
  },
  MUI: {
    html: ROOT,
    script: `${REACT}
      import { Autocomplete, MenuItem, Slider, TextField } from '@mui/material';
      import { DatePicker, LocalizationProvider } from '@mui/x-date-pickers';
      import { AdapterDayjs } from '@mui/x-date-pickers/AdapterDayjs';
      import dayjs from 'dayjs';
      show(() => {
        const [, setDay] = useHeld('Day', '2020-01-15');
        const [fruit, setFruit] = useHeld('Fruit', 'Apple');
        const [searched, setSearched] = useHeld('Searched', 'Apple');
        const [basket, setBasket] = useHeld('Basket', ['Apple', 'Pear']);
        const [volume, setVolume] = useHeld('Volume', 10);
        const field = (label) => (props) => <TextField {...props} label={label} />;
        return <LocalizationProvider dateAdapter={AdapterDayjs}>
          <DatePicker label="Arrival" defaultValue={dayjs('2020-01-15')} onChange={(day) => setDay(day?.format('YYYY-MM-DD'))} />
          <TextField select label="Fruit" value={fruit} onChange={(event) => setFruit(event.target.value)}>
            {FRUIT.map((name) => <MenuItem key={name} value={name}>{name}</MenuItem>)}
          </TextField>
          <Autocomplete options={FRUIT} value={searched} onChange={(_, value) => setSearched(value)} renderInput={field('Searched')} />
          <Autocomplete multiple options={FRUIT} value={basket} onChange={(_, value) => setBasket(value)} renderInput={field('Basket')} />
          <Slider aria-label="Volume" value={volume} onChange={(_, value) => setVolume(value)} />
        </LocalizationProvider>;
      });`,
  },
  Ionic: {
    html: `<ion-app><div style="width:400px">
      ${['Fruit', 'Basket']
        .map(
          (name) => `<ion-select id=${name} label=${name} ${name === 'Basket' ? 'multiple' : ''} value=apple>
            ${['Apple', 'Pear', 'Plum'].map((fruit) => `<ion-select-option value=${fruit.toLowerCase()}>${fruit}</ion-select-option>`).join('')}
          </ion-select>`,
        )
        .join('')}
      <ion-checkbox id=wrap>Gift wrap</ion-checkbox>
      <ion-input id=who label=Name></ion-input>
      <ion-range id=volume aria-label=Volume value=10></ion-range></div></ion-app>`,
    script: `import { initialize } from '@ionic/core/components';
      import '@ionic/core/css/core.css';
      ${['app', 'select', 'select-option', 'checkbox', 'input', 'range']
        .map(
          (name, index) => `import { defineCustomElement as d${index} } from '@ionic/core/components/ion-${name}.js';`,
        )
        .join('')}
      initialize();
      for (const define of [d0, d1, d2, d3, d4, d5]) define();
      document.documentElement.classList.add('ion-ce');
      window.held = () => ({ Fruit: Fruit.value, Basket: Basket.value, wrap: wrap.checked, Name: who.value, Volume: volume.value });`,
  },
  flatpickr: {
    html: '<input id=day aria-label=Arrival>',
    script: `import flatpickr from 'flatpickr';
      import 'flatpickr/dist/flatpickr.css';
      const picker = flatpickr('#day', { defaultDate: '2026-03-10' });
      window.held = () => picker.formatDate(picker.selectedDates[0], 'Y-m-d');`,
  },
  SortableJS: {
    html: `<style>li { padding: 12px; border: 1px solid; cursor: grab; width: 300px }</style>
      ${['Drawn', 'Native'].map((list) => `<ul id=${list}>${[1, 2, 3, 4].map((place) => `<li data-id=${place}>${list} ${place}`).join('')}</ul>`).join('')}`,
    script: `import Sortable from 'sortablejs';
      const lists = [Sortable.create(Drawn, { forceFallback: true, animation: 150 }), Sortable.create(Native, { animation: 150 })];
      window.held = () => lists.map((list) => list.toArray().join(''));`,
  },
  'jQuery UI': {
    html: `<input id=town aria-label=Town>
      <p><label for=fruit>Fruit</label> <select id=fruit><option>Apple<option>Pear<option>Plum</select>
      <p><input id=count aria-label=Count value=1>`,
    script: `import 'jquery-ui/dist/themes/base/jquery-ui.css';
      const $ = (window.jQuery = require('./node_modules/jquery/dist/jquery.js'));
      require('jquery-ui/dist/jquery-ui.js');
      let town;
      $('#town').autocomplete({ source: ['Oslo', 'Osaka', 'Ostend'], select: (_, { item }) => void (town = item.value) });
      $('#fruit').selectmenu();
      $('#count').spinner();
      window.held = () => ({ town, fruit: $('#fruit').val(), count: $('#count').spinner('value') });`,
  },
  Quill: {
    html: '<div id=editor><p>Dear <b>Ada Byron</b>, see <a href="/terms">the terms</a>.</p><ul><li>Tea</li><li>Milk</li></ul></div>',
    script: `import Quill from 'quill';
      import 'quill/dist/quill.snow.css';
      const quill = new Quill('#editor', { theme: 'snow' });
      window.held = () => ({ text: quill.getText(), parts: quill.getContents().ops });`,
  },
  'xterm.js': {
    html: '<div id=terminal></div>',
    script: `import { Terminal } from '@xterm/xterm';
      import '@xterm/xterm/css/xterm.css';
      const terminal = new Terminal();
      let keys = '';
      terminal.open(document.getElementById('terminal'));
      terminal.write('$ ');
      terminal.onData((data) => terminal.write(data, void (keys += data)));
      terminal.focus();
      window.held = () => keys;`,
  },
  'React Select': {
    html: ROOT,
    script: `${REACT}
      import Select from 'react-select';
      const Choice = ({ name, first, ...rest }) => {
        const [value, set] = useHeld(name, first);
        const all = options(FRUIT);
        return <Select aria-label={name} options={all} value={all.filter((each) => [value].flat().includes(each.value))}
          onChange={(chosen) => set(rest.isMulti ? chosen.map((each) => each.value) : chosen?.value)} {...rest} />;
      };
      show(() => <><Choice name="Fruit" first="apple" isClearable /><Choice name="Basket" first={['apple', 'pear']} isMulti /></>);`,
  },
  Radix: {
    html: ROOT,
    script: `${REACT}
      import * as Select from '@radix-ui/react-select';
      show(() => {
        const [fruit, set] = useHeld('Fruit', 'Apple');
        return <Select.Root value={fruit} onValueChange={set}>
          <Select.Trigger aria-label="Fruit" style={{ marginTop: 100 }}><Select.Value /></Select.Trigger>
          <Select.Portal><Select.Content style={{ background: 'white' }}><Select.Viewport>
            {FRUIT.map((name) => <Select.Item key={name} value={name}><Select.ItemText>{name}</Select.ItemText></Select.Item>)}
          </Select.Viewport></Select.Content></Select.Portal>
        </Select.Root>;
      });`,
  },
  noUiSlider: {
    html: '<p>Price</p><div id=range style="width:400px;margin:40px"></div>',
    script: `import { create } from 'nouislider';
      import 'nouislider/dist/nouislider.css';
      const slider = create(range, { start: [100, 900], step: 5, range: { min: 0, max: 1000 },
        handleAttributes: [{ 'aria-label': 'Lowest' }, { 'aria-label': 'Highest' }] });
      window.held = () => slider.get(true).map(Math.round);`,
  },
};

export type Library = keyof typeof PAGES;
export const LIBRARIES = Object.keys(PAGES) as Library[];

/** Bundles and serves the library's page, and gives its address. */
export function galleryPage(site: Site, library: Library) {
  const { html, script } = PAGES[library];
  return site.page(`<!doctype html><html lang=en><title>${library}</title>${bundled(site, script)}${html}`);
}
