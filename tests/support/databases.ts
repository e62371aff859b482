/** Gives a page `database(name, version)`, `put(value, key, name)` and `get(key, name)`. */
export const DATABASE_SCRIPT = `<script>
  const done = (request) => new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: () => reject(request.error) }));
  function database(name = 'auth', version) {
    const request = indexedDB.open(name, version);
    request.onupgradeneeded = ({ newVersion }) => newVersion === 1
      ? request.result.createObjectStore('items')
      : request.result.createObjectStore('people', { keyPath: 'id', autoIncrement: true }).createIndex('mail', 'mail', { unique: true });
    return done(request);
  }
  async function inStore(name, store, use, version) {
    const opened = await database(name, version);
    const transaction = opened.transaction(store, 'readwrite');
    const request = use(transaction.objectStore(store));
    await new Promise((resolve) => (transaction.oncomplete = resolve));
    opened.close();
    return request?.result;
  }
  const put = (value, key = 'user', name) => inStore(name, 'items', (items) => items.put(value, key));
  const get = (key = 'user', name) => inStore(name, 'items', (items) => items.get(key));
</script>`;
