// Resolves a package that the skill's own ES module lacks to a substitute.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const substitute = new URL("./substitute.cjs", import.meta.url).href;
let skill;

export function initialize(folder) {
  skill = folder;
}

export async function resolve(specifier, context, next) {
  try {
    return await next(specifier, context);
  } catch (error) {
    const file = context.parentURL?.startsWith("file:") ? fileURLToPath(context.parentURL) : "";
    const own = file.startsWith(skill) && !file.includes("/node_modules/");
    if (error?.code !== "ERR_MODULE_NOT_FOUND" || !own || !/^[\w@][^:]*$/.test(specifier)) throw error;
    const source = [
      `import substitute from ${JSON.stringify(substitute)};`,
      `const value = substitute(${JSON.stringify(specifier)});`,
      "export default value;",
      ...wanted(file).map((name, i) => `const v${i} = value.${name}; export { v${i} as ${name} };`),
    ];
    return { url: "data:text/javascript," + encodeURIComponent(source.join("\n")), shortCircuit: true };
  }
}

// Exports are fixed before any code runs, so they are every name that the importer could mean.
function wanted(file) {
  const names = new Set(readFileSync(file, "utf8").match(/[A-Za-z_$][\w$]*/g));
  names.delete("default");
  names.delete("then");
  return [...names];
}
