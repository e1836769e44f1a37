// Adds import hooks of last resort. Every start pays for this file, so the work is elsewhere.
"use strict";
const fs = require("fs");
const Module = require("module");

const skill = (process.env.SKILL_DIR || "/dev/null") + "/";
const owns = (file) => file.startsWith(skill) && !file.includes("/node_modules/");

const load = Module._load;
Module._load = function (request, parent) {
  try {
    return load.apply(this, arguments);
  } catch (error) {
    const missing = error?.code === "MODULE_NOT_FOUND" && error.message.includes(`'${request}'`);
    const file = parent?.filename ?? "";
    if (!missing || !/^[\w@]/.test(request) || !(owns(file) || /\[(eval|stdin)\]$/.test(file))) throw error;
    return require("./substitute.cjs")(request);
  }
};

// Hooks for ES modules cost a thread, so only a script that may need them gets them.
const entry = require("path").resolve(process.argv[1] ?? "");
if (Module.register && owns(entry) && fs.statSync(entry, { throwIfNoEntry: false })?.isFile() && require("worker_threads").isMainThread) {
  if (/\b(from|import)\s*\(?\s*["'](?!node:)/.test(fs.readFileSync(entry, "utf8"))) {
    Module.register("./hooks.mjs", require("url").pathToFileURL(__filename), { data: skill });
  }
}
