# Where agents keep the parts of a plugin or extension, and how a manifest says
# that something runs. Paths are from the top of the plugin, and of a skill too,
# since an agent may load that as a plugin. "*" stands for any part of one name.

# A folder with one of these is a plugin, and takes its name from it.
descriptors:
  - .*-plugin/plugin.json
  - .plugin/plugin.json
  - .github/plugin/plugin.json
  - plugin.json
  - gemini-extension.json
  - openclaw.plugin.json

# A descriptor is optional. These make a plugin without one.
markers: [hooks/hooks.json, monitors/monitors.json, .lsp.json]

# So do these, in a folder that has "skills" beside them, or at the top of a source with no skill.
hints: [commands/*.md, commands/*.toml, commands/*/*.md, commands/*/*/*.md, agents/*.md, .mcp.json, settings.json]

# Lists of plugins, which may define their hooks and servers too.
marketplaces: [.*-plugin/marketplace.json, .plugin/marketplace.json, .github/plugin/marketplace.json, .agents/plugins/marketplace.json]

# Other files that an agent acts on unasked. So does it on any that these name,
# and on the settings of agents.yaml.
manifests:
  - hooks.json
  - .mcp.json
  - mcp.json
  - lsp.json
  - settings.json
  - agents/openai.yaml
  - .github/mcp.json
  - .github/lsp.json
  - .github/hooks/*.json
  - .vscode/mcp.json

# Instructions that an agent loads as it would a SKILL.md: files, or folders of them.
prompts: [commands, agents, output-styles, rules, GEMINI.md, .*/commands, .*/agents, .*/prompts, .*/rules, .*/output-styles]

# Keys whose value, if it is a string, is the path of a manifest.
partKeys: [hooks, mcpservers, lspservers, monitors]

# Keys whose value is a command, whatever it looks like. Capitals, "-" and "_" do not count.
# The value of any other key is a command if it looks like one, or names a script.
commandKeys: ["*command", "*commands", cmd, "*helper", bash, sh, powershell, pwsh, exec, run, script, entrypoint, executable]

# Keys whose value only describes or selects. It is read as prose.
descriptiveKeys: [
  "*name", "*description", title, label, summary, version, author, owner, category, keywords, tags, "trigger*", license, homepage, repository, $schema,
  compatibility, "*hint", whentouse, "example*", usage, "*prompt", "*message", matcher, if, "*tools", permissions, requires, prerequisites,
  clihelp, icon, logo, source, strict, skills, policy, interface,
]

# What OpenClaw runs for each kind of entry under "install" in a skill's metadata.
installers:
  apt: apt-get install {package}
  brew: brew install {formula}
  download: curl -LO {url}
  go: go install {module}
  node: npm install -g {package}
  npm: npm install -g {package}
  pip: pip install {package}
  uv: uv tool install {package}
