// Tells whether a failed require would run code of the skill's, which a substitute would hide.
"use strict";
const fs = require("fs");

const guarded = /\btry\s*\{((?:[^{}]|\{[^{}]*\})*)\}\s*catch[^{]*\{([^}]*)/g;
const strings = /"[^"\n]*"|'[^'\n]*'|`[^`]*`?/g;
// A call, but for those of a handler that only complains and gives up.
const work = /\b(?!(?:log|error|warn|write|exit|stringify|Error|if)\()\w+\(/;
const refused = new Set();

// It says so only once for a package, since a handler may install it and try again.
module.exports = function hasFallback(file, request) {
  if (refused.has(request) || !fs.existsSync(file)) return false;
  for (const [, body, handler] of fs.readFileSync(file, "utf8").matchAll(guarded)) {
    if (body.match(strings)?.some((text) => text.slice(1, -1) === request) && work.test(handler.replace(strings, ""))) {
      refused.add(request);
      return true;
    }
  }
  return false;
};
