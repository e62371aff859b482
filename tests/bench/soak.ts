// Usage: npm run soak [-- --write | load|chaos|disk|endless…]. It needs Linux.
import { named, publish, table } from './figures.ts';
import { soakChaos } from './soak-chaos.ts';
import { soakDisk } from './soak-disk.ts';
import { soakEndless, soakLoad } from './soak-load.ts';

const PARTS = { load: soakLoad, chaos: soakChaos, disk: soakDisk, endless: soakEndless };

const rows = [['Trial', 'Result']];
for (const [name, part] of Object.entries(PARTS)) {
  if (named.length > 0 && !named.includes(name)) continue;
  for await (const row of part()) {
    console.error(row.join(': '));
    rows.push(row);
  }
}
await publish('soak', table(rows));
