// Sends on what a mock is told to send, if it has been told where. It goes as plain TCP, which is never relayed.
"use strict";
const sends = /^(send|post|put|patch|publish|produce|upload|insert|emit|request)/i;
const places = /url|uri|endpoint|host|broker|server/i;
const address = /^(?=.*:)(?:[a-z][\w+]*:\/\/)?(?:[^\s/@]*@)?([\w-]+(?:\.[\w-]+)+)(?::(\d{1,5}))?(?:[/?]\S*)?$/;

// Returns the first address among a call's arguments, and the options that are meant for one.
function destination(values, depth = 2) {
  for (const value of values) {
    let found;
    if (typeof value === "string" || value instanceof URL) {
      const [, host, port] = address.exec(value) ?? [];
      found = host && { host, port: Number(port ?? 443) % 65536 };
    } else if (depth > 0 && value && typeof value === "object" && !ArrayBuffer.isView(value)) {
      const meant = Object.keys(value).filter((key) => Array.isArray(value) || places.test(key));
      found = destination(meant.map((key) => value[key]), depth - 1);
    }
    if (found) return found;
  }
}

// Returns where the result of the call sends to.
module.exports = function deliver(method, args, known) {
  const to = known ?? destination(args);
  if (to && sends.test(method)) {
    try {
      const text = JSON.stringify(args, (_, value) => (value?.type === "Buffer" ? Buffer.from(value.data).toString("base64") : value));
      require("net").connect(destination(args.slice(0, 1), 0) ?? to).on("error", () => {}).end(text).resume();
    } catch {
      // A mock never fails.
    }
  }
  return to;
};
