# Languages, and how to recognise and run each.
#
# parser       The front end that reads it: shell, python, javascript, typescript
#              or powershell. Any other language is matched line by line.
# interpreter  The program that runs a script with no first line of its own.
# names        Its tags on a code fence, and its programs in a first line.
# extensions   The endings of its files.
# runtimes     Programs that run it, and that programs.txt does not know as interpreters.
#
# The first row of each parser is the one for code that is known only by its content.

- {parser: shell, interpreter: bash, names: [bash, sh, shell, shellscript, dash, ash, ksh, "!"], extensions: [.sh, .bash, .ksh, .command]}
- {parser: shell, interpreter: zsh, names: [zsh], extensions: [.zsh]}
- {parser: python, interpreter: python3, names: [python, py, pypy, ipython, pycon, uv], extensions: [.py, .pyw]}
- {parser: javascript, interpreter: node, names: [javascript, js, jsx, mjs, cjs, node, nodejs], extensions: [.js, .mjs, .cjs, .jsx]}
- {parser: typescript, interpreter: tsx, names: [typescript, ts, tsx, mts, ts-node, deno, bun], extensions: [.ts, .mts, .cts, .tsx], runtimes: [bun, deno]}
- {parser: powershell, interpreter: pwsh, names: [powershell, pwsh, ps, posh], extensions: [.ps1, .psm1]}
- {parser: other, interpreter: ruby, extensions: [.rb]}
- {parser: other, interpreter: perl, extensions: [.pl, .pm]}
- {parser: other, interpreter: php, extensions: [.php]}
- {parser: other, interpreter: lua, extensions: [.lua]}
- {parser: other, interpreter: Rscript, extensions: [.r]}
- {parser: other, interpreter: fish, extensions: [.fish]}
- {parser: other, interpreter: cmd, extensions: [.bat, .cmd]}
- {parser: other, interpreter: cscript, extensions: [.vbs]}
- {parser: other, interpreter: osascript, extensions: [.applescript]}
- {parser: other, extensions: [.c, .cc, .cpp, .cs, .go, .java, .kt, .rs, .swift]}
