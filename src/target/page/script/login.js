// Puts a saved login into the storage of the page's origin, before the page's own scripts run.

/** @param {any[]} origins Those of a storage-state file, as Playwright writes it. */
export function restoreStorage(origins) {
  // A tab keeps its session storage, whatever else is cleared.
  sessionStorage.clear();
  for (const stored of origins.filter((it) => it.origin === origin)) {
    for (const { name, value } of stored.localStorage ?? []) localStorage.setItem(name, value);
    for (const database of stored.indexedDB ?? []) restoreDatabase(database);
  }
}

/** The page's own `open` waits until this one is done. @param {any} database */
function restoreDatabase({ name, version, stores }) {
  const opening = indexedDB.open(name, version);
  opening.onsuccess = () => opening.result.close();
  opening.onupgradeneeded = () => {
    for (const { name, keyPath, keyPathArray, autoIncrement, indexes, records } of stores) {
      const store = opening.result.createObjectStore(name, { keyPath: keyPathArray ?? keyPath, autoIncrement });
      for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath, index);
      for (const record of records) store.add(record.value ?? decode(record.valueEncoded), record.key ?? decode(record.keyEncoded));
    }
  };
}

/** Reads the form in which Playwright saves a value that is not plain JSON. @param {any} value @returns {any} */
function decode(value) {
  if (value === null || typeof value !== "object") return value;
  if ("o" in value) return Object.fromEntries(value.o.map((/** @type {any} */ { k, v }) => [k, decode(v)]));
  if ("a" in value) return value.a.map(decode);
  if ("d" in value) return new Date(value.d);
  if ("bi" in value) return BigInt(value.bi);
  if ("ta" in value) return Uint8Array.from(atob(value.ta.b), (letter) => letter.charCodeAt(0));
  if (value.v === "null") return null;
  return value.v === "undefined" ? undefined : Number(value.v);
}
