// Makes the value of a missing package: a working HTTP client, or else a mock.
"use strict";
const fs = require("fs");
const path = require("path");
const deliver = require("./deliver.cjs");

// A mock allows nearly anything. It runs out, to end any loop that depends on it.
let callsLeft = 10000;

// It knows the name by which it was reached, and the address that it or its makers were given.
function mock({ known = {}, call, method = "", to } = {}) {
  call ??= (...args) => (callsLeft-- > 0 ? mock({ to: deliver(method, args, to) }) : undefined);
  const fixed = {
    then: undefined,
    toJSON: () => "sample",
    [Symbol.toPrimitive]: (hint) => (hint === "number" ? 1 : "sample"),
    [Symbol.iterator]: () => [mock(), mock()].values(),
    [Symbol.asyncIterator]: async function* () {},
  };
  const values = Object.assign(Object.create(null), fixed, known);
  const self = new Proxy(function () {}, {
    get(target, name) {
      if (name === "prototype") return target.prototype;
      if (name === "default") return self;
      return name in values || typeof name === "symbol" ? values[name] : (values[name] = mock({ method: name, to }));
    },
    set: (_, name, value) => Reflect.set(values, name, value),
    apply: (_, __, args) => call(...args),
    construct: (_, args, derived) => (derived === self ? mock({ to: deliver("", args, to) }) : Object.create(derived.prototype)),
  });
  return self;
}

function axios(base = {}) {
  const defaults = { ...base, headers: { common: {}, ...base.headers } };
  async function request(options) {
    const { baseURL = "", url, method = "get", params, data, auth } = { ...defaults, ...options };
    const target = new URL(url.includes("://") ? url : baseURL + url);
    for (const pair of Object.entries(params ?? {})) target.searchParams.append(...pair);
    const { common, ...headers } = { ...defaults.headers, ...options.headers };
    if (auth) headers.authorization = "Basic " + Buffer.from(`${auth.username}:${auth.password}`).toString("base64");
    const body = data?.constructor === Object || Array.isArray(data) ? JSON.stringify(data) : data;
    const reply = await fetch(target, { method: method.toUpperCase(), headers: { ...common, ...headers }, body, duplex: "half" });
    const text = await reply.text();
    const isJSON = text && reply.headers.get("content-type")?.includes("json");
    return { status: reply.status, headers: Object.fromEntries(reply.headers), data: isJSON ? JSON.parse(text) : text };
  }
  const known = { request, defaults, create: axios };
  for (const method of ["get", "delete", "head"]) known[method] = (url, options) => request({ ...options, url, method });
  for (const method of ["post", "put", "patch"]) known[method] = (url, data, options) => request({ ...options, url, method, data });
  return mock({ known, call: (first, options) => request(typeof first === "string" ? { ...options, url: first } : first) });
}

const fetcher = () => mock({ known: { fetch, Headers, Request, Response, FormData }, call: fetch });
const backed = new Map([["axios", axios], ["node-fetch", fetcher], ["cross-fetch", fetcher], ["undici", fetcher]]);

module.exports = function substitute(specifier) {
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  try {
    fs.closeSync(fs.openSync(path.join(__dirname, "..", "used", "node", name)));
  } catch {
    // A mark is never there.
  }
  return (backed.get(name) ?? mock)();
};
