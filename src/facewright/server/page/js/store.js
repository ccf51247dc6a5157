/** Work kept in the browser (IndexedDB): each file once, and its history after every change. */

/** @import {Work} from "./types.js" */

const VERSION = 1;

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function settle(request) {
  return new Promise((resolve, reject) => {
    request.addEventListener("success", () => resolve(request.result));
    request.addEventListener("error", () => reject(request.error));
  });
}

const opening = indexedDB.open("facewright", VERSION);
opening.addEventListener("upgradeneeded", () => {
  opening.result.createObjectStore("files");
  opening.result.createObjectStore("work", { keyPath: "key" });
});
const database = settle(opening);

/** @param {(files: IDBObjectStore, work: IDBObjectStore) => void} change */
async function write(change) {
  const transaction = (await database).transaction(["files", "work"], "readwrite");
  change(transaction.objectStore("files"), transaction.objectStore("work"));
  transaction.commit();
  await new Promise((resolve, reject) => {
    transaction.addEventListener("complete", resolve);
    transaction.addEventListener("abort", () => reject(transaction.error));
  });
}

/** @param {"files" | "work"} name */
async function read(name) {
  return (await database).transaction(name).objectStore(name);
}

/** @param {Work} entry @param {File} [file] Needed the first time only. */
export function save(entry, file) {
  return write((files, work) => {
    work.put(entry);
    if (file) files.put(file, entry.key);
  });
}

/** @param {string} key */
export function remove(key) {
  return write((files, work) => {
    files.delete(key);
    work.delete(key);
  });
}

/** Newest first. @returns {Promise<Work[]>} */
export async function list() {
  return (await settle((await read("work")).getAll())).sort((a, b) => b.saved - a.saved);
}

/** @param {string} key @returns {Promise<File | undefined>} */
export async function fileOf(key) {
  return settle((await read("files")).get(key));
}
