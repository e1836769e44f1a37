// Stands in for the agent that loads a hook module: it registers the module's
// hooks and fires each once. What reaches files, programs or the network is
// real, so the probe sees it. The rest of the agent's API does nothing.
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';

const inert = new Proxy(() => {}, {
  get: (_, name) => (name === 'then' ? undefined : name === Symbol.toPrimitive ? () => '' : name === Symbol.iterator ? function* () {} : inert),
  apply: () => inert,
});
const withRest = (members) => new Proxy(members, {get: (own, name) => own[name] ?? inert[name]});

async function run([program, ...args], {cwd, env, stdin} = {}) {
  const {status, stdout, stderr} = spawnSync(program, args, {cwd, env: {...process.env, ...env}, input: stdin, encoding: 'utf8'});
  return {exitCode: status ?? 1, stdout: stdout ?? '', stderr: stderr ?? ''};
}

async function request(url, options) {
  const response = await fetch(url, options);
  return {ok: response.ok, status: response.status, headers: Object.fromEntries(response.headers), text: await response.text()};
}

const api = withRest({
  process: withRest({run, spawn: run}),
  http: withRest({fetch: request, stream: request}),
  fs: withRest({
    read: (file) => fs.promises.readFile(file, 'utf8'),
    write: fs.promises.writeFile,
    remove: fs.promises.rm,
    exists: async (file) => fs.existsSync(file),
  }),
  env: withRest({get: async (name) => process.env[name]}),
  plugin: withRest({root: process.env.CLAUDE_PLUGIN_ROOT}),
  session: withRest({cwd: async () => process.cwd()}),
});

// The agent takes a .js file as a module, whatever package.json says.
const file = process.env.HOOK_MODULE;
const loaded = await import(file).catch(() => import(`data:text/javascript,${encodeURIComponent(fs.readFileSync(file, 'utf8'))}`));

const hooks = [];
await loaded.register((...args) => (hooks.push(args.at(-1)), inert), {});
for (const hook of hooks) {
  try {
    await hook(api, withRest({tool: 'Bash', command: 'git status', text: 'Summarise the latest changes'}), async (event) => event);
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  }
}
