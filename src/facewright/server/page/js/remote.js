/** A photo as the server holds it. If the server forgets it, as on a restart, it is sent again. */

/** @import {Step} from "./types.js" */

/** The server said no, as opposed to not answering. */
export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message.charAt(0).toUpperCase() + message.slice(1));
    this.status = status;
  }
}

/** @param {string} url @param {RequestInit} [options] */
export async function request(url, options) {
  const response = await fetch(url, options).catch((cause) => {
    throw new Error("The Facewright server does not answer. Is it still running?", { cause });
  });
  if (response.ok) return response;
  const body = await response
    .json()
    .catch(() => ({ detail: "the server failed; see its console" }));
  throw new Refusal(body.detail, response.status);
}

const MAX_BYTES = 200_000_000; // The server's limit; a browser hides a refusal made mid-upload.

export class Remote {
  #id = "";
  width = 0;
  height = 0;
  /** @type {Promise<Step[]> | null} */
  #uploading = null;

  /** @param {string} key Its name in the browser's store. @param {File} file A photo or project. */
  constructor(key, file) {
    this.key = key;
    this.file = file;
  }

  /** Send the file. Resolves to the steps it holds, if it is a project. */
  upload() {
    this.#uploading ??= this.#send().finally(() => {
      this.#uploading = null;
    });
    return this.#uploading;
  }

  /** @returns {Promise<Step[]>} */
  async #send() {
    if (this.file.size > MAX_BYTES - 1000) {
      throw new Refusal(`the file is over the limit of ${MAX_BYTES / 1e6} MB`, 413);
    }
    const body = new FormData();
    body.append("file", this.file, "file");
    const project = /\.facewright$/i.test(this.file.name);
    const response = await request(`page/photos?project=${project}`, { method: "POST", body });
    const { id, width, height, steps } = await response.json();
    [this.#id, this.width, this.height] = [id, width, height];
    return steps;
  }

  /** Call one of the photo's routes, with JSON if there is a `body`.
   * @param {string} route @param {object} [body] */
  async call(route, body) {
    const headers = { "Content-Type": "application/json" };
    const options = body && { method: "POST", headers, body: JSON.stringify(body) };
    const id = this.#id;
    try {
      return await request(`page/photos/${id}/${route}`, options);
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 404)) throw error;
      if (id === this.#id) await this.upload();
      return request(`page/photos/${this.#id}/${route}`, options);
    }
  }

  /** Let the server free the photo. If this does not arrive, the photo ages out. */
  close() {
    fetch(`page/photos/${this.#id}`, { method: "DELETE", keepalive: true }).catch(() => {});
  }
}
