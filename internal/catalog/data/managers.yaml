# Package managers. Reading a command, watching it run, planning steps and
# listing dependencies all go by these rows.
#
# names      What the program is called.
# system     It changes the system, and not one project or user.
# ecosystem  The name of its packages' advisory database, if they are listed.
# add        Subcommands whose operands are packages to install.
# restore    Subcommands that install what a manifest lists.
# run        Subcommands that fetch a package and run it. "" is the program itself.
# other      Any other subcommands that fetch, install or remove packages.
# wraps      Subcommands that run a command in the project's environment.
# valued     Flags that take the next word as their value.
# manifest   The file that it looks for in its working directory.
#
# A subcommand is written as the conditions of programs.txt, such as "tool install".

- {names: [npm], ecosystem: npm, add: [install, i, add], restore: [install, i, ci], run: [exec], other: [update, create], valued: [--prefix, --package], manifest: package.json}
- {names: [pnpm], wraps: [exec], ecosystem: npm, add: [install, i, add], restore: [install, i], run: [dlx], other: [update, create], valued: [--prefix, -C, --package], manifest: package.json}
- {names: [yarn], wraps: [exec], ecosystem: npm, add: [add, global add], restore: [install], run: [dlx], other: [update, create, "!?operand !-v,--version"], manifest: package.json}
- {names: [bun], ecosystem: npm, add: [install, i, add], restore: [install, i, ci], run: [x], other: [update, create]}
- {names: [npx, bunx], ecosystem: npm, run: [""], valued: [-p, --package]}

- {names: [pip, pip3], ecosystem: pip, add: [install], other: [download, wheel]}
- {names: [pipx], ecosystem: pip, add: [install], run: [run], valued: [--spec, --python]}
- {names: [uv], ecosystem: pip, add: [add, pip install, tool install], restore: [sync, pip sync], run: [tool run], other: [venv, --with], wraps: [run], valued: [--with, --from, --python, --project, --directory]}
- {names: [uvx], ecosystem: pip, run: [""], valued: [-p, --python, --from, --with]}
- {names: [poetry], ecosystem: pip, add: [add], restore: [install, sync], other: [update], wraps: [run], valued: [-C], manifest: pyproject.toml}
- {names: [pdm], ecosystem: pip, add: [add], restore: [install, sync], wraps: [run]}
- {names: [pipenv], ecosystem: pip, add: [install], restore: [install, sync], wraps: [run]}
- {names: [conda, mamba], add: [install]}
- {names: [venv, ensurepip], other: [""]} # both install pip

- {names: [go], ecosystem: go, add: [install, get], valued: [-C]}
- {names: [cargo], ecosystem: rust, add: [install, add]}
- {names: [gem], ecosystem: rubygems, add: [install]}
- {names: [bundle], wraps: [exec], add: [add], restore: [install]}
- {names: [composer], add: [require], restore: [install]}
- {names: [dotnet], add: [add], restore: [restore]}

- {names: [apt, apt-get], system: true, add: [install], other: [remove, purge, update, upgrade], valued: [-o, --option, -c, -t]}
- {names: [dnf, yum, zypper, brew, port, snap, choco, winget], system: true, add: [install], other: [add, remove, purge, update, upgrade]}
- {names: [apk], system: true, add: [add], other: [del, update, upgrade]}
- {names: [dpkg], system: true, other: [-i, --install, --unpack, -r, --remove, -P, --purge]}
- {names: [rpm], system: true, other: [-i, -U]}
- {names: [pacman], system: true, other: [-S, -U]}
