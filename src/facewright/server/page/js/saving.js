/** Saving the open work in the browser after every change. */

import { toast } from "./dom.js";
import { on, state } from "./state.js";
import * as store from "./store.js";

/** @import {Remote} from "./remote.js" */

/** Photos whose file is in the store. @type {WeakSet<Remote>} */
const stored = new WeakSet();

/** Work from the store is claimed by one tab at a time. A second tab gets a copy under a new key,
 * so that neither overwrites the other. @type {() => void} */
let release = () => {};

/** The key to save under: `key`, or a new one if another tab has that work open.
 * @param {string} key @returns {Promise<string>} */
export function claim(key) {
  release();
  return new Promise((resolve) => {
    const signal = AbortSignal.timeout(500); // After a reload, the old page lets go in this time.
    navigator.locks
      .request(key, { signal }, () => {
        resolve(key);
        return new Promise((done) => {
          release = () => done(null);
        });
      })
      .catch(() => resolve(claim(crypto.randomUUID())));
  });
}

async function save() {
  const { remote, timeline } = state;
  if (!remote) return;
  const work = { key: remote.key, name: remote.file.name, saved: Date.now(), timeline };
  try {
    await store.save(work, stored.has(remote) ? undefined : remote.file);
    stored.add(remote);
  } catch {
    toast("This browser could not store your work. Save a project from Export to keep it.");
  }
}

export function setUpSaving() {
  on(["open", "steps"], save);
}
