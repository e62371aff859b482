import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from './connector.ts';
import { needProgram } from './programs.ts';
import { eventually } from './rig.ts';

export const djangoProgram = await needProgram('django-admin', { apt: 'python3-django' });
export const ADMIN = { name: 'admin', password: 'a long pass phrase 2' };

const PRODUCTS_APP = {
  '__init__.py': '',
  'models.py': `from django.core.exceptions import ValidationError
from django.db import models
class Product(models.Model):
    name = models.CharField(max_length=50)
    price = models.PositiveIntegerField(default=1)
    state = models.CharField(max_length=9, choices=[('new', 'New'), ('sale', 'On sale')], default='new')
    def clean(self):
        if self.price > 999: raise ValidationError({'price': 'Nobody would pay that.'})
    def __str__(self): return self.name
class Supplier(models.Model):
    name = models.CharField(max_length=50, unique=True)
    city = models.CharField(max_length=50, default='Unknown')
    preferred = models.BooleanField(default=False)
    def __str__(self): return self.name
`,
  'admin.py': `from django.contrib import admin
from django.http import HttpResponse
from .models import Product, Supplier
def export(_admin, _request, products):
    return HttpResponse('\\n'.join(map(str, products)), headers={'Content-Disposition': 'attachment; filename=stock.txt'})
admin.site.register(Product, list_display=['name', 'price', 'state'], search_fields=['name'], actions=[export])
admin.site.register(Supplier)
`,
};

/** Django's own admin on loopback, with 250 users to page through, and any products that are named. */
export async function startDjango(products: string[] = []) {
  const [folder, port] = [mkdtempSync(join(tmpdir(), 'perch-django-')), await freePort()];
  const url = `http://127.0.0.1:${port}`;
  execFileSync(djangoProgram.path, ['startproject', 'shop', folder]);
  const options = { env: { ...process.env, PYTHONPATH: folder, DJANGO_SETTINGS_MODULE: 'shop.settings' } };
  const manage = (...words: string[]) => execFileSync(djangoProgram.path, words, options).toString();
  const python = (code: string) => manage('shell', '-c', `from django.contrib.auth.models import User\n${code}`);
  if (products.length > 0) {
    mkdirSync(join(folder, 'stock'));
    for (const [name, text] of Object.entries(PRODUCTS_APP)) writeFileSync(join(folder, 'stock', name), text);
    writeFileSync(join(folder, 'shop/settings.py'), "\nINSTALLED_APPS += ['stock']\n", { flag: 'a' });
  }
  manage('migrate', '--run-syncdb');
  if (products.length > 0)
    python(
      `from stock.models import Product\nfor name in ${JSON.stringify(products)}: Product.objects.create(name=name)`,
    );
  python(`User.objects.create_superuser('${ADMIN.name}', password='${ADMIN.password}')
User.objects.bulk_create([User(username='user%03d' % n, is_active=n % 2) for n in range(250)])`);
  const server = spawn(djangoProgram.path, ['runserver', '--noreload', `127.0.0.1:${port}`], {
    ...options,
    stdio: 'ignore',
  });
  await eventually(() => fetch(url).catch(() => undefined));
  return {
    url,
    python,
    /** Every user and group, as the database has them. */
    dump: () => manage('dumpdata', 'auth.user', 'auth.group'),
    rows: (model: string) => JSON.parse(manage('dumpdata', model)).map(({ fields }) => fields),
    async stop() {
      server.kill('SIGKILL');
      await once(server, 'exit');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
